// The count beside Notifications. The tab keeps it between pages, so most pages ask for nothing.
{
  const ASK_EVERY_MS = 15000;
  const { url, user } = document.currentScript.dataset;
  const link = document.querySelector(`.nav a[href="${url}"]`);
  const badge = Object.assign(document.createElement("span"), { className: "unread", id: "unread", hidden: true });
  const key = `unread:${user}`;
  const ticket = location.pathname.match(/^\/tickets\/([\da-f-]{36})\/$/)?.[1] ?? "";
  const kept = () => JSON.parse(sessionStorage.getItem(key)) ?? { unread: 0, at: 0 };

  const show = () => {
    const { unread } = kept();
    Object.assign(badge, { hidden: !unread, textContent: unread > 99 ? "99+" : unread });
  };

  const ask = async () => {
    if (document.hidden) return;
    const headers = JSON.parse(document.body.getAttribute("hx-headers"));
    const body = new URLSearchParams({ ticket });
    // A failure leaves the count as it was. It is no reason to disturb the page.
    const answer = await fetch(`${url}unread/`, { method: "POST", headers, body, redirect: "manual" }).catch(() => null);
    const counted = answer?.ok && (await answer.json().catch(() => null));
    if (counted) sessionStorage.setItem(key, JSON.stringify({ ...counted, at: Date.now() }));
    show();
  };

  if (link) {
    link.append(badge);
    show();
    const mayHaveChanged = (ticket && kept().unread) || location.pathname === url;
    if (mayHaveChanged || Date.now() - kept().at > ASK_EVERY_MS) ask();
    setInterval(ask, ASK_EVERY_MS);
    document.addEventListener("visibilitychange", ask);
  }
}
