"""Where a past answer disagrees with today's policy. That the policy is silent is no conflict."""

from collections.abc import Iterator, Sequence

from django.conf import settings

from ai_runs.drafting import briefing, second_reading
from ai_runs.drafting.calls import Calls, Refused
from ai_runs.drafting.case import Case, Json, Setup
from ai_runs.drafting.schema import Unreadable
from ai_runs.providers import provider_for
from ai_runs.providers.base import ProviderError
from checks.evidence import Evidence
from checks.figures import figures_in
from checks.findings import Finding
from checks.pairing import misplaced_figures
from checks.quotes import locate_quote
from checks.reading import Reading
from checks.reply import check_figures, check_meaning
from checks.support import closest_words, sentences_of
from checks.times import AGO
from evals.drafting import Drafter
from knowledge.retrieval import Passage


def by_rules(answer: str, case: Case, passages: Sequence[Passage]) -> Iterator[Json]:
    evidence = Evidence(
        today=case.today,
        asked_on=case.thread[0].sent_on,
        facts=case.facts,
        passages=[_headed(each) for each in passages],
        customer=briefing.customer_words(case),
    )
    figures = check_figures(answer, evidence, briefing.record_texts(case.facts))
    windows = [each for each in check_meaning(answer, evidence) if each.code == "WRONG_WINDOW"]
    for start, sentence in sentences_of(answer):
        for found in (*figures, *windows):
            if not (found.blocking and start <= found.start < start + len(sentence)):
                continue
            if AGO.match(answer, found.end):
                continue
            for passage in passages:
                words = closest_words(sentence, passage.text)
                if found in windows or _gives_another(found, sentence, words):
                    how = "window" if found in windows else "figure"
                    yield _conflict(sentence, passage, words, how)
                    break


def by_reading(
    answer: str, passages: Sequence[Passage], setup: Setup, drafter: Drafter
) -> list[Json] | None:
    """None if the reading failed."""
    sentences, numbered = sentences_of(answer), briefing.numbered(passages)
    if not sentences:
        return []
    try:
        calls = Calls(provider_for(setup.provider, settings.READING_MODEL or setup.model))
    except ProviderError:
        return None
    try:
        evidence = {id_: _headed(each) for id_, each in numbered.items()}
        verdicts = second_reading.ask(calls, sentences, evidence)
    except (ProviderError, Refused, Unreadable):
        return None
    finally:
        drafter.spend(calls)
    conflicts = []
    for (_start, sentence), each in zip(sentences, verdicts, strict=True):
        if each.verdict == "contradicted" and (id_ := each.source_in(evidence)):
            passage = numbered[id_]
            span = locate_quote(each.quote, passage.text)
            words = passage.text[slice(*span)] if span else ""
            conflicts.append(_conflict(sentence, passage, words, "reading"))
    return conflicts


def _gives_another(found: Finding, sentence: str, words: str) -> bool:
    """Whether the policy's closest sentence has a different figure for the same thing."""
    kind = found.params.get("kind")
    if not any(each.kind == kind for each in figures_in(Reading(words))):
        return False
    # Standing alone, the answer's figure fits nothing, so only a rival's context can outweigh it.
    rivals = misplaced_figures(Reading(sentence), [words, f"{found.text}."])
    return any(each.blocking and each.text == found.text for each in rivals)


def _headed(passage: Passage) -> str:
    return f"{passage.section or passage.title}\n{passage.text}"


def _conflict(sentence: str, passage: Passage, words: str, how: str) -> Json:
    return {
        "said": sentence,
        "policy": words or passage.text,
        "source": f"{passage.document}@{passage.version}",
        "decided_by": how,
    }
