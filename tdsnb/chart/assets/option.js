/**
 * Completes a figure's options with what JSON and go-echarts cannot hold.
 * Labels and tooltips become functions, because ECharts reads a string as a
 * template and a tooltip as HTML.
 * @param {Object} option
 * @returns {Object}
 */
function complete(option) {
  /** @type {(label: Object|undefined) => void} */
  const literal = (label) => {
    if (!label) return;
    const text = label.formatter;
    label.formatter = () => text;
  };
  /** @type {(value: number, digits: number) => string} */
  const number = (value, digits) => {
    const size = Math.abs(value);
    if (size >= 1e9 || (size > 0 && size < 1e-4)) return (+value.toPrecision(digits)).toExponential();
    return value.toLocaleString("en-US", { maximumSignificantDigits: digits, useGrouping: size >= 1e4 });
  };
  /** @type {(axis: Object, value: number) => string} */
  const position = (axis, value) => {
    if (axis.type === "category") return axis.data[Math.round(value)];
    if (axis.type === "time") return new Date(value).toISOString().slice(0, 19).replace("T", " ").replace(" 00:00:00", "");
    return (axis.name ? axis.name + " " : "") + number(axis.restore(value), 6);
  };

  const { xAxis, yAxis } = option;
  option.useUTC = true;
  option.textStyle = { fontFamily: "Arial, Helvetica, sans-serif" };
  yAxis.nameTextStyle = { align: "left" };
  for (const [dimension, axis] of [xAxis, yAxis].entries()) {
    if (axis.type === "value" || axis.type === "log") {
      rescale(option.series, axis, dimension);
      axis.axisLabel.formatter = (value) => number(axis.restore(value), 12);
    }
    // go-echarts has these numbers as strings.
    for (const key of ["interval", "lineHeight"]) axis.axisLabel[key] &&= Number(axis.axisLabel[key]);
  }
  for (const series of option.series) {
    series.progressive = 0;
    if (series.symbol === "diamond") series.z = 6; // marks go above lines
    for (const datum of series.data) literal(datum.label);
    if (series.markLine) {
      literal(series.markLine.label);
      // ECharts would otherwise round the line's position to two decimals.
      Object.assign(series.markLine, { precision: -1, silent: true });
      series.tooltip = { show: false };
    }
  }
  for (const [i, name] of (option.legend.data ?? []).entries()) {
    const series = option.series.find((other) => other.name === name);
    if (series.symbol === "none") option.legend.data[i] = { name, itemStyle: { opacity: 0 } };
  }
  // Each key must sit nearer to its own name than to the one before.
  const hasLines = option.series.some((series) => series.type === "line");
  Object.assign(option.legend, { itemGap: 20, itemWidth: hasLines ? 25 : 12, itemHeight: 11 });
  option.tooltip.confine = true;
  option.tooltip.formatter = (hovered) => {
    const box = document.createElement("div");
    box.className = "tdsnb-tooltip";
    for (const { seriesIndex, value } of [hovered].flat()) {
      if (value.includes(null)) continue;
      const { name } = option.series[seriesIndex];
      const row = box.appendChild(document.createElement("div"));
      row.textContent = (name ? name + ": " : "") + position(xAxis, value[0]) + ", " + position(yAxis, value[1]);
    }
    return box.firstChild ? box : "";
  };
  return option;
}

/**
 * Moves an axis's values to where ECharts can place ticks, and gives the axis a
 * restore function that moves one back. ECharts rounds ticks to a fixed number
 * of decimals, which loses those of a log axis below 1e-10 and of any axis below
 * 1e-20, and its bars on a log axis start at 1.
 * @param {Object[]} allSeries
 * @param {Object} axis
 * @param {number} dimension 0 for x, 1 for y
 * @returns {void}
 */
function rescale(allSeries, axis, dimension) {
  const data = allSeries.flatMap((series) => series.data.map((datum) => [datum.value ?? datum, dimension]));
  const rules = allSeries.flatMap((series) => series.markLine?.data ?? []).map((rule) => [rule, dimension ? "yAxis" : "xAxis"]);
  const places = [...data, ...rules, [axis, "min"], [axis, "max"]].filter(([owner, key]) => owner[key] != null);
  const sizes = places.map(([owner, key]) => Math.abs(owner[key]));
  const least = sizes.reduce((a, b) => Math.min(a, b), Infinity);
  const most = sizes.reduce((a, b) => Math.max(a, b), 0);
  let move;
  if (axis.type === "log") {
    // Bars rise from the power of ten below the smallest value.
    const origin = axis.scale ? 0 : Math.ceil(Math.log10(least)) - 1;
    move = (value) => Math.log10(value) - origin;
    Object.assign(axis, { type: "value", minInterval: 1, restore: (value) => 10 ** (value + origin) });
    if (most > 0 && most < 200 * least) {
      // Powers of ten alone would be too few to read by.
      const first = Math.floor(Math.log10(least)) - 1;
      const ticks = [0, 1, 2, 3, 4].flatMap((k) => [1, 2, 3, 5].map((digit) => digit * 10 ** (first + k)));
      const low = axis.min ?? (axis.scale ? ticks.findLast((tick) => tick <= least && tick < most) : 10 ** origin);
      const high = axis.max ?? ticks.find((tick) => tick >= most);
      const customValues = [low, ...ticks.filter((tick) => tick > low && tick < high), high].map(move);
      for (const part of ["axisLabel", "axisTick", "splitLine"]) axis[part] = { ...axis[part], customValues };
      for (const [end, value] of [["min", low], ["max", high]]) axis[end] ??= move(value);
    }
  } else {
    const unit = most > 1e-300 && (most < 1e-6 || most > 1e15) ? 10 ** Math.floor(Math.log10(most)) : 1;
    move = (value) => value / unit;
    axis.restore = (value) => value * unit;
  }
  for (const [owner, key] of places) owner[key] = move(owner[key]);
}

/**
 * Evaluates ECharts as a CommonJS module. As a plain script it would register
 * with the require.js of an exported notebook and define nothing.
 * @param {string} source
 * @returns {Object}
 */
function evaluate(source) {
  const module = { exports: {} };
  new Function("module", "exports", source)(module, module.exports);
  return module.exports;
}
