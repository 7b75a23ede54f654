/**
 * Drops what a still picture does not need, and writes runs of dots as circles
 * in a group, which takes a fifth of the space.
 * @param {string} svg
 * @returns {string}
 */
function shrink(svg) {
  const dot = String.raw`<path d="M1 0A1 1 0 1 1 [^"]*" transform="matrix\(([\d.]+),0,0,[\d.]+,([-\d.]+),([-\d.]+)\)"`;
  return svg
    .replace(/<style[^]*?<\/style>/, "")
    .replace(/<path [^>]*>/g, (tag) => tag.replace(/ (ecmeta_\w+|class)="[^"]*"/g, ""))
    .replace(new RegExp(`${dot}( fill="[^"]*"(?: fill-opacity="[^"]*")?)></path>\\n(?:${dot}\\4></path>\\n)*`, "g"),
      (run, r, x, y, paint) => {
        const circles = [...run.matchAll(new RegExp(dot, "g"))]
          .map(([, r, x, y]) => `<circle cx="${(+x).toFixed(1)}" cy="${(+y).toFixed(1)}" r="${r}"/>`);
        return `<g${paint}>${circles.join("")}</g>\n`;
      });
}

// Reads ECharts and the drawings from standard input, and writes a JSON list of
// SVG pictures.
const input = JSON.parse(require("fs").readFileSync(0, "utf8"));
const echarts = evaluate(input.echarts);
process.stdout.write(JSON.stringify(input.drawings.map(({ option, width, height }) => {
  const chart = echarts.init(null, null, { renderer: "svg", ssr: true, width, height });
  chart.setOption(complete(option));
  const svg = chart.renderToSVGString();
  chart.dispose();
  return shrink(svg);
})));
