/**
 * Replaces each still picture under root with a live chart. If ECharts cannot be
 * loaded, the pictures stay.
 * @param {Element} root
 * @param {string} library a data URL of ECharts, gzipped
 * @returns {Promise<void>}
 */
async function drawAll(root, library) {
  const echarts = await (window.tdsnbECharts ??= load(library));
  for (const box of root.querySelectorAll(".tdsnb-chart[data-scenes]")) {
    const [wide, narrow] = JSON.parse(box.dataset.scenes);
    delete box.dataset.scenes;
    Object.assign(box, { role: "img", ariaLabel: box.firstChild.alt });
    const sheet = document.createElement("div");
    box.replaceChildren(sheet);
    const chart = echarts.init(sheet, null, { renderer: "svg", width: wide.Width, height: wide.Height });
    const hidden = new Set();
    /** @type {() => void} */
    const draw = () => {
      const room = box.clientWidth || wide.Width; // a cell that is scrolled out of view has no width yet
      const scene = room < 600 ? narrow : wide;
      const scale = Math.min(room / scene.Width, 1);
      box.style.height = `${scene.Height * scale}px`;
      // The margin takes back the room that scaling frees, or the cell would scroll.
      const margin = `0 ${scene.Width * (scale - 1)}px 0 0`;
      Object.assign(sheet.style, { width: `${scene.Width}px`, margin, transform: `scale(${scale})`, transformOrigin: "0 0" });
      chart.resize({ width: scene.Width, height: scene.Height });
      chart.setOption(optionFor(scene, hidden, draw), { notMerge: true });
    };
    new ResizeObserver(draw).observe(box);
  }
}

/**
 * Evaluates ECharts as a CommonJS module. As a plain script it would register
 * with the require.js of an exported notebook and define nothing.
 * @param {string} url
 * @returns {Promise<Object>}
 */
async function load(url) {
  const { body } = await fetch(url);
  const source = await new Response(body.pipeThrough(new DecompressionStream("gzip"))).text();
  const module = { exports: {} };
  new Function("module", "exports", source)(module, module.exports);
  return module.exports;
}

/**
 * Turns a scene into ECharts' options, on axes whose units are its pixels.
 * @param {Object} scene see scene.go
 * @param {Set<string>} hidden the series that the reader has switched off in the legend
 * @param {() => void} redraw
 * @returns {Object}
 */
function optionFor({ Width, Plot, Pointer, Shapes, Texts }, hidden, redraw) {
  const shapes = Shapes.filter((shape) => !hidden.has(shape.Series));
  return {
    animation: false,
    // As wide as the scene, since ECharts cuts lines off at the grid's sides.
    grid: { left: 0, top: Plot.Top, width: Width, height: Plot.Bottom - Plot.Top },
    xAxis: { show: false, min: 0, max: Width },
    yAxis: { show: false, min: Plot.Top, max: Plot.Bottom, inverse: true },
    series: shapes.map(seriesFor),
    graphic: Texts.filter((text) => !hidden.has(text.Series)).map(({ Text, X, Y, Anchor, Colour, Names }) => ({
      type: "text", x: X, y: Y, z: 9, silent: !Names,
      style: {
        text: Text, align: Anchor, verticalAlign: "middle", font: "12px Arial, Helvetica, sans-serif",
        fill: Colour ?? "#787878", opacity: hidden.has(Names) ? 0.4 : 1,
      },
      onclick: () => {
        if (!hidden.delete(Names)) hidden.add(Names);
        setTimeout(redraw); // not while ECharts handles the click
      },
    })),
    tooltip: {
      confine: true, trigger: Pointer ? "axis" : "item", axisPointer: { axis: Pointer || "auto" },
      // An element, because ECharts reads a string as HTML.
      formatter: (hovered) => {
        const box = Object.assign(document.createElement("div"), { className: "tdsnb-tooltip" });
        box.style.whiteSpace = "normal";
        for (const { seriesIndex, dataIndex } of [hovered].flat()) {
          const { Tip } = shapes[seriesIndex].Spots[dataIndex];
          if (Tip) box.appendChild(document.createElement("div")).textContent = Tip;
        }
        return box.firstChild ? box : "";
      },
    },
  };
}

/**
 * @param {Object} shape see scene.go
 * @param {number} order
 * @returns {Object}
 */
function seriesFor({ Form, Colour, Opacity, Size, Dashed, Spots }, order) {
  const told = Spots.some((spot) => spot.Tip);
  const paint = { color: Colour, opacity: Opacity };
  const series = { clip: false, progressive: 0, z: 2 + order / 1e6, silent: !told, tooltip: { show: told }, itemStyle: paint };
  const data = Spots.map(({ X, Y }) => [X, Y]);
  switch (Form) {
    case "line":
      return { ...series, type: "line", data, showSymbol: false, lineStyle: { ...paint, width: Size, type: Dashed ? [6, 4] : "solid" } };
    case "area":
      return { ...series, type: "line", data, showSymbol: false, lineStyle: { width: 0 }, areaStyle: { ...paint, origin: Spots[0].Y } };
    default:
      return {
        ...series, type: "scatter", data, symbol: Form, emphasis: { scale: Form !== "rect" },
        symbolSize: (_, { dataIndex }) => (Form === "rect" ? [Spots[dataIndex].Width ?? 0, Spots[dataIndex].Height ?? 0] : Size),
      };
  }
}
