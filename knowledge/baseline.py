"""What questions and policies look like to an embedder when they are about nothing in particular.

Any two texts are fairly similar to it. Taking this away leaves what a text is about.
"""

from dataclasses import dataclass

from core.encoders.local import Floats, encoder
from core.once import once

_ENGLISH_QUESTIONS = (
    "What time is it?",
    "I have a question about something.",
    "Can you help me with this problem?",
    "How does this work?",
    "Is it possible to do that?",
    "Who is responsible for this?",
    "I would like some information.",
    "What do I need to do next?",
    "Why did this happen?",
    "Where can I find it?",
    "Do you offer this?",
    "How much is it?",
)
_CHINESE_QUESTIONS = (
    "现在几点了？",
    "我有一个问题。",
    "你能帮我解决这个问题吗？",
    "这个怎么用？",
    "可以这样做吗？",
    "这件事由谁负责？",
    "我想了解一些信息。",
    "接下来我需要做什么？",
    "为什么会这样？",
    "在哪里可以找到？",
    "你们提供这个吗？",
    "这个多少钱？",
)
_POLICIES = (
    "About these terms\nThese terms apply to all customers. We may update them from time to time.",
    "Our service\nWe want you to be happy with what you buy, and we do our best to help.",
    "General conditions\nSome exceptions apply. Each request is considered within a few days.",
    "Further information\nMore details about our products and services are on our website.",
    "关于本条款\n本条款适用于所有顾客，我们可能会不定期更新。",
    "我们的服务\n我们希望您对所购商品满意，并会尽力为您提供帮助。",
    "一般规定\n部分情况除外。每项申请会在几天内处理。",
    "更多信息\n有关商品和服务的详情，请查看我们的网站。",
)


@dataclass(frozen=True)
class Baseline:
    question: Floats
    policies: Floats


@once
def baseline(embedder: str, chinese: bool) -> Baseline:
    encode = encoder(embedder).encode
    questions = encode(_CHINESE_QUESTIONS if chinese else _ENGLISH_QUESTIONS)
    return Baseline(questions.mean(axis=0), encode(_POLICIES))
