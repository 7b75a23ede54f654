/**
 * Replaces the fallback of each chart under root with a live chart. If ECharts
 * cannot be loaded, the fallbacks stay.
 * @param {Element} root
 * @param {{url: string, integrity: string, gzipped: boolean}} library
 * @returns {Promise<void>}
 */
async function drawAll(root, library) {
  /** @type {() => Promise<Object>} */
  const load = async () => {
    const response = await fetch(library.url, { integrity: library.integrity });
    const body = library.gzipped ? response.body.pipeThrough(new DecompressionStream("gzip")) : response.body;
    return evaluate(await new Response(body).text());
  };
  let echarts;
  try {
    echarts = await (window.tdsnbECharts ??= load());
  } catch (error) {
    delete window.tdsnbECharts;
    console.warn("tdsnb: ECharts did not load", error);
    return;
  }
  for (const box of root.querySelectorAll(".tdsnb-chart[data-drawing]")) {
    const { option, width, height } = JSON.parse(box.dataset.drawing);
    delete box.dataset.drawing;
    box.replaceChildren();
    // A cell that is scrolled out of view has no width yet.
    const chart = echarts.init(box, null, { renderer: "svg", width: box.clientWidth || width, height });
    chart.setOption(complete(option));
    new ResizeObserver(() => box.clientWidth && chart.resize({ width: box.clientWidth })).observe(box);
  }
}
