(() => {
  const faults = [];
  const page = document.documentElement;
  if (page.scrollWidth > page.clientWidth) faults.push(`the page is ${page.scrollWidth} pixels wide`);
  for (const figure of document.querySelectorAll(".tdsnb-figure")) {
    const pictures = [...figure.querySelectorAll("svg")].filter((svg) => svg.checkVisibility());
    /** @type {(what: string) => number} */
    const fault = (what) => faults.push(`${figure.firstElementChild.textContent}: ${what}`);
    if (pictures.length !== 1) fault(`${pictures.length} pictures show`);
    for (const picture of pictures) {
      const frame = picture.getBoundingClientRect();
      if (frame.right > figure.getBoundingClientRect().right + 1) fault("the picture juts out");
      const earlier = [];
      for (const text of picture.querySelectorAll("text")) {
        const { left, right, top, bottom } = text.getBoundingClientRect();
        const size = parseFloat(getComputedStyle(text).fontSize) * frame.width / (picture.viewBox.baseVal.width || picture.clientWidth);
        // A text's box is higher than its letters, by much in some scripts.
        const box = { left, right, top: (top + bottom - size) / 2, bottom: (top + bottom + size) / 2, says: `"${text.textContent}"` };
        if (size < 9.9) fault(`${box.says} is ${size} pixels high`);
        if (left < frame.left - 1 || right > frame.right + 1 || box.top < frame.top - 1 || box.bottom > frame.bottom + 1) fault(`${box.says} is cut off`);
        for (const other of earlier) {
          if (left < other.right && other.left < right && box.top < other.bottom && other.top < box.bottom) fault(`${box.says} overprints ${other.says}`);
        }
        earlier.push(box);
      }
    }
  }
  return faults;
})()
