/**
 * Puts sliders in place of the note that says how to get them, so that a page which
 * runs no script has no dead ones.
 * @param {Element} root
 * @param {{Name: string, Values: number[], Start: number}[]} sliders
 * @param {string[]} frames the HTML of each setting's figure
 * @returns {void}
 */
function addSliders(root, sliders, frames) {
  const [panel, stage] = root.children;
  panel.replaceChildren();
  const controls = sliders.map(({ Name, Values, Start }) => {
    const row = panel.appendChild(document.createElement("label"));
    const input = Object.assign(document.createElement("input"), { type: "range", max: Values.length - 1 });
    const said = document.createElement("span");
    input.value = Values.indexOf(Start);
    input.style.cssText = "width:min(20em,55%);margin-right:1em;vertical-align:middle";
    input.dataset.lmSuppressShortcuts = "true"; // or JupyterLab takes the arrow keys for itself
    row.style.cssText = "display:block;margin:6px 0";
    row.append(input, said);
    return { input, said, Name, Values };
  });
  /** @type {() => void} */
  const show = () => {
    let place = 0;
    for (const { input, said, Name, Values } of controls) {
      input.ariaValueText = String(+Values[input.value].toPrecision(12));
      said.textContent = `${Name}: ${input.ariaValueText}`;
      place = place * Values.length + input.valueAsNumber;
    }
    stage.innerHTML = frames[place];
  };
  panel.addEventListener("input", show);
  show();
}
