// The page as it is shown, as HTML: shadow roots and same-origin frames in place, and each
// element's computed style written inline wherever it could hide or set apart its text. The
// converter then judges that as it judges any page.
(limit) => {
  const VOID = new Set("area base br col embed hr img input link meta source track wbr".split(" "));
  const INLINE = new Set(["span", "a", "label", "small", "time"]);
  const escaped = (text) => text.replace(/[&<>"]/g, (sign) => `&#${sign.charCodeAt(0)};`);
  const out = [];
  let size = 0;
  const write = (text) => {
    size += text.length;
    out.push(text);
  };

  function styleOf(element, style, outer) {
    const names = [];
    const differs = (name) => style.getPropertyValue(name) !== outer?.getPropertyValue(name);
    const tiny = parseFloat(style.height) <= 1 || parseFloat(style.width) <= 1;
    if (style.display === "none" || /flex|grid/.test(style.display)) names.push("display");
    if (style.display === "block" && INLINE.has(element.localName) && !/flex|grid/.test(outer?.display)) names.push("display");
    if (style.visibility !== "visible" && differs("visibility")) names.push("visibility");
    if (style.opacity < 0.05) names.push("opacity");
    if (parseFloat(style.fontSize) <= 1 && differs("font-size")) names.push("font-size");
    if (tiny && style.overflowY !== "visible") names.push("overflow", "width", "height", "padding");
    if (/absolute|fixed/.test(style.position)) names.push("position", "left", "top", "clip", "clip-path");
    if (parseFloat(style.textIndent) <= -999) names.push("text-indent");
    if (/super|sub/.test(style.verticalAlign)) names.push("vertical-align");
    if (style.textDecorationLine.includes("line-through")) names.push("text-decoration-line");
    if (style.whiteSpace.startsWith("pre") && differs("white-space")) names.push("white-space");
    if (style.backgroundImage === "none" && differs("color") && /, 0\)$/.test(style.color)) names.push("color");
    else if (style.color === style.backgroundColor && style.color.startsWith("rgb(")) names.push("color", "background-color");
    if (names.length && style.transform !== "none") names.push("transform");
    if (names.length && (parseFloat(style.transitionDuration) || style.animationName !== "none")) names.push("transition-duration");
    return names.map((name) => `${name}:${style.getPropertyValue(name)}`).join(";");
  }

  function childrenOf(element) {
    if (element.localName === "iframe") return element.contentDocument?.body?.childNodes ?? [];
    const assigned = element.localName === "slot" ? element.assignedNodes() : [];
    return assigned.length ? assigned : (element.shadowRoot ?? element).childNodes;
  }

  function visit(node, outer, depth) {
    if (size > limit) return;
    if (node.nodeType === Node.TEXT_NODE) return write(escaped(node.data));
    if (node.nodeType !== Node.ELEMENT_NODE || /^(style|noscript|template|base)$/.test(node.localName)) return;
    if (depth > 500) return write(escaped(node.innerText ?? ""));
    if (node.localName === "script") return /json|math/.test(node.type) && write(node.outerHTML);
    const framed = node.localName === "iframe" && node.contentDocument;
    const tag = framed ? "div" : node.localName === "slot" ? "span" : node.localName;
    const inBody = node.ownerDocument.body?.contains(node) || node.getRootNode() !== node.ownerDocument;
    const style = inBody ? node.ownerDocument.defaultView.getComputedStyle(node) : null;
    write(`<${tag}`);
    for (const { name, value } of node.attributes) {
      const absolute = (name === "href" && value[0] !== "#") || name === "src" ? node[name] : null;
      if (name !== "style") write(` ${name}="${escaped(typeof absolute === "string" ? absolute : value)}"`);
    }
    const inline = style && styleOf(node, style, outer);
    write(inline ? ` style="${escaped(inline)}">` : ">");
    if (tag === "pre") write("\n");
    for (const child of childrenOf(node)) visit(child, style, depth + 1);
    if (!VOID.has(tag)) write(`</${tag}>`);
  }

  visit(document.documentElement, null, 0);
  return size > limit ? null : `<!DOCTYPE html>${out.join("")}`;
};
