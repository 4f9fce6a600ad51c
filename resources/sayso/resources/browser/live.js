// Runs beside a result's own scripts, in a world that they cannot reach. It tells the window what the
// reader points at and clicks, and draws the window's marks without touching the page's elements.
(() => {
  if (window !== top) return;
  const MAX_TEXT = 500_000;
  const STYLES = `
    ::highlight(traced) { text-decoration: underline dotted 2px #1a8a4a; text-underline-offset: 4px; }
    ::highlight(doubted) { text-decoration: underline solid 2px #d98a00; text-underline-offset: 4px;
      background: #ffc40040; }
    ::highlight(changed) { background: #ffc40055; }
    ::highlight(chosen-traced) { background: #1a8a4a30; }
    ::highlight(chosen-doubted) { background: #ffc40060; }`;
  const tell = (kind, value) => saysoTell(JSON.stringify({ kind, value: String(value).toWellFormed() }));
  let pieces = [], text = null, ranges = [], hovered = "", reading;

  const blockOf = (element) =>
    element.parentElement && getComputedStyle(element).display.startsWith("inline")
      ? blockOf(element.parentElement)
      : element;
  const read = () => {
    const walker = document.createTreeWalker(document.body ?? document, NodeFilter.SHOW_TEXT);
    let found = "", block;
    [pieces, reading] = [[], null];
    for (let node; found.length < MAX_TEXT && (node = walker.nextNode()); ) {
      if (!node.parentElement?.checkVisibility()) continue;
      if (block !== (block = blockOf(node.parentElement))) found += "\n";
      pieces.push({ node, start: found.length });
      found += node.data;
    }
    if (found !== text) tell("text", (text = found).slice(0, MAX_TEXT));
  };
  const place = (at) => {
    const { node, start } = pieces.findLast((piece) => piece.start <= at) ?? pieces[0];
    return [node, Math.max(Math.min(at - start, node.length), 0)];
  };
  const markAt = ({ clientX: x, clientY: y }) =>
    ranges.findIndex((range) =>
      [...(range?.getClientRects() ?? [])].some(
        (box) => box.left <= x && x <= box.right && box.top <= y && y <= box.bottom + 4,
      ),
    );
  const linkOf = (event) => {
    const link = event.composedPath().find((node) => node.matches?.("a[href], area[href]"));
    return link && URL.canParse(link.getAttribute("href"), document.baseURI)
      ? new URL(link.getAttribute("href"), document.baseURI).href
      : "";
  };

  globalThis.sayso = {
    mark(spans, chosen, reveal) {
      const all = (pieces.length ? spans : []).map(([start, end]) => {
        const range = new Range();
        range.setStart(...place(start));
        range.setEnd(...place(end));
        return range;
      });
      for (const style of ["traced", "doubted", "changed"]) {
        const styled = all.filter((_, at) => spans[at][2] === style);
        CSS.highlights.set(style, new Highlight(...styled));
        CSS.highlights.set(`chosen-${style}`, new Highlight(...styled.filter((each) => each === all[chosen])));
      }
      ranges = all.map((range, at) => (spans[at][2] === "changed" ? null : range));
      const box = reveal && all[chosen]?.getBoundingClientRect();
      if (box && (box.top < 0 || box.bottom > innerHeight))
        scrollBy({ top: box.top - innerHeight / 3, behavior: "instant" });
    },
    copy: () => tell("copied", getSelection()),
  };

  addEventListener("DOMContentLoaded", () => {
    const sheet = new CSSStyleSheet();
    sheet.replaceSync(STYLES);
    document.adoptedStyleSheets = [...document.adoptedStyleSheets, sheet];
    const changes = { subtree: true, childList: true, characterData: true, attributes: true };
    new MutationObserver(() => (reading ??= setTimeout(read, 500))).observe(document, changes);
    read();
  });
  addEventListener("scrollend", () => tell("scrolled", Math.round(scrollY)));
  addEventListener("mousemove", (event) => {
    const isClickable = markAt(event) >= 0 || getComputedStyle(event.target).cursor === "pointer";
    const now = linkOf(event) || (isClickable ? " " : "");
    if (now !== hovered) tell("hovered", (hovered = now));
  });
  addEventListener(
    "click",
    (event) => {
      if (!event.isTrusted || !getSelection().isCollapsed || markAt(event) < 0) return;
      event.preventDefault();
      tell("mark", markAt(event));
    },
    true,
  );
  // Only the reader's own click leads anywhere. The window decides what an address opens.
  addEventListener("click", (event) => {
    const address = linkOf(event), here = location.href.split("#")[0];
    if (!address || event.defaultPrevented || address.startsWith("javascript:")) return;
    if (address.includes("#") && address.split("#")[0] === here) return;
    event.preventDefault();
    if (event.isTrusted) tell("link", address);
  });
  window.navigation?.addEventListener("navigate", (event) => {
    if (!event.destination.sameDocument) event.preventDefault();
  });
})();
