// Outlines a box above everything on the page, and dims the rest.
(box) => {
  if (!box) return null;
  const mark = document.createElement("sayso-mark");
  mark.popover = "manual";
  mark.style.cssText = `all: initial; position: fixed; pointer-events: none; border-radius: 4px;
    left: ${box.x - 4}px; top: ${box.y - 4}px; width: ${box.width + 8}px; height: ${box.height + 8}px;
    box-shadow: 0 0 0 5px #e5322d, 0 0 0 4000px #0003;`;
  document.documentElement.append(mark);
  mark.showPopover();
  return mark;
}
