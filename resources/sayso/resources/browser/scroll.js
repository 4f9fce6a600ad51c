// Scrolls the box around an element, or else the page, or else the box in its middle.
(element, screens) => {
  const scrolls = (it) => it.scrollHeight > it.clientHeight && /auto|scroll/.test(getComputedStyle(it).overflowY);
  const page = document.scrollingElement;
  const whole = element.matches("html");
  let box = whole ? document.elementFromPoint(innerWidth / 2, innerHeight / 2) : element;
  if (whole && page.scrollHeight > page.clientHeight) box = null;
  while (box && !scrolls(box)) box = box.parentElement;
  (box ?? page).scrollBy({ top: screens * (box ?? page).clientHeight, behavior: "instant" });
  return new Promise((done) => requestAnimationFrame(() => requestAnimationFrame(done)));
}
