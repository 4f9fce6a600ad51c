// What a reader sees of an element, as plain HTML with absolute addresses and without the values of one-line fields.
// A whole page loses its menus and footer, and what stands above its main part is moved to the end.
(root) => {
  const KEPT = /^(h[1-6]|p|ul|ol|li|dl|dt|dd|table|thead|tbody|tfoot|tr|td|th|caption|blockquote|pre|code|b|strong|i|em|sup|sub)$/;
  const SKIPPED = "script, style, noscript, template, iframe, input, select";
  const MAX_DEPTH = 60;
  const whole = root.matches("html");
  const start = whole && document.querySelector("main, [role=main], h1");
  const escape = (text) => text.replace(/[&<>"]/g, (character) => `&#${character.charCodeAt(0)};`);
  const absolute = (address) => {
    const found = address && URL.parse(address, document.baseURI);
    return found && /^(https?|mailto):$/.test(found.protocol) ? escape(found.href) : "";
  };

  const picture = (image) => {
    const lazy = ["data-original", "data-actualsrc", "data-src", "data-lazy-src"].map((name) => image.getAttribute(name));
    const address = [...lazy, image.currentSrc, image.getAttribute("src")].map(absolute).find(Boolean);
    return address ? `<img src="${address}" alt="${escape(image.alt)}">` : escape(image.alt);
  };

  const isMenu = (element) =>
    element.matches("nav, footer, [role=navigation], [role=contentinfo]") &&
    !element.parentElement?.closest("main, article, section, li") &&
    !element.querySelector("ol, table");

  const childrenOf = (element) => {
    const assigned = element.assignedNodes?.();
    return assigned?.length ? assigned : [...(element.shadowRoot ?? element).childNodes];
  };

  // Markdown has no merged cells. Without an empty one in their place, the rows below would shift left.
  const gaps = new Map();
  const findGaps = (table) => {
    const shown = (element) => getComputedStyle(element).display !== "none";
    for (const section of table.children) {
      const freeFrom = [];
      [...(section.rows ?? [])].filter(shown).forEach((row, number) => {
        let column = 0;
        for (const cell of [...row.cells].filter(shown)) {
          const first = column;
          while (freeFrom[column] > number) column++;
          gaps.set(cell, column - first);
          for (let n = 0; n < cell.colSpan; n++) freeFrom[column++] = number + (cell.rowSpan || Infinity);
        }
      });
    }
  };

  const write = (node, depth, inline, table) => {
    if (node.nodeType === Node.TEXT_NODE) return escape(node.data);
    if (node.nodeType !== Node.ELEMENT_NODE || node.matches(SKIPPED) || (whole && isMenu(node))) return "";
    const style = getComputedStyle(node);
    if (style.display === "none" || style.visibility === "hidden") return "";
    let name = node.localName;
    if (name === "img") return picture(node);
    if (name === "textarea") return node.value.trim() && `<pre>${escape(node.value)}</pre>`;
    if (name === "svg" || (node.matches("[aria-label], [title]") && !node.textContent.trim() && !node.querySelector("img"))) {
      const label = node.getAttribute("aria-label") ?? node.getAttribute("title") ?? node.querySelector("title")?.textContent;
      if (label?.trim()) return ` [${escape(label.trim())}] `;
      if (name === "svg") return "";
    }
    if (name === "br" || name === "hr") return `<${name}>`;
    if (name === "table") table = !node.querySelector("table"); // one that holds another is only layout
    if (name === "table" && table) findGaps(node);
    const link = name === "a" && absolute(node.getAttribute("href"));
    const block = !/^(inline|contents|ruby)/.test(style.display);
    const kept = KEPT.test(name) && (table || !/^t/.test(name)) && !(inline && /^(h\d|p)$/.test(name));
    if (depth > MAX_DEPTH) name = "";
    else if (link) name = "a";
    else if (!kept) name = block && !inline ? "div" : "";

    const children = childrenOf(node);
    const row = /flex/.test(style.display) && /row/.test(style.flexDirection) && node.textContent.length < 300;
    const pieces = children.map((child) => write(child, depth + Boolean(name), inline || link || row, table));
    // Neighbouring elements are set apart by style alone, and "Top 10" must not run into "5万".
    const apart = (index) => children[index].localName && children[index - 1]?.localName && !node.closest("pre, code");
    const joined = pieces.map((piece, index) => (apart(index) ? " " : "") + piece).join("");
    const isCell = name === "td" || name === "th";
    const escaped = isCell ? joined.replaceAll("|", "\\|") : joined;
    const inner = style.textDecorationLine.includes("line-through") ? `<del>${escaped}</del>` : escaped;
    const gap = isCell ? `<${name}></${name}>`.repeat(gaps.get(node) ?? 0) : "";
    const spans = ["colspan", "start"].filter((key) => /^\d{1,3}$/.test(node.getAttribute(key)));
    const attributes = link ? ` href="${link}"` : spans.map((key) => ` ${key}="${node.getAttribute(key)}"`).join("");
    const html = name ? `${gap}<${name}${attributes}>${inner}</${name}>` : block ? ` ${inner} ` : inner;
    return node === start && !node.closest("li, td, a") ? `<p>\uE000</p>${html}` : html;
  };
  return write(root, 0, false, true);
}
