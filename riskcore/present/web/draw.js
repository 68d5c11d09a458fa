// Draws a figure that Python made. Plotly comes from this server, because hospitals block CDNs.
function loadPlotly() {
  window.riskcorePlotly ??= new Promise((resolve, reject) => {
    const script = Object.assign(document.createElement("script"), { src: PLOTLY, onerror: reject });
    script.onload = () => resolve(window.Plotly);
    document.head.append(script);
  });
  return window.riskcorePlotly;
}

function zoom() {
  return parseFloat(getComputedStyle(document.documentElement).fontSize) / 16;
}

// Plots that were drawn before, by their figure. Going back to a page then needs no drawing.
const PLOTS_KEPT = 24;
const plots = (window.riskcorePlots ??= new Map());

function keep(wanted, plot) {
  plots.delete(wanted);
  plots.set(wanted, plot);
  for (const [key, old] of plots) {
    if (plots.size <= PLOTS_KEPT || old.isConnected) continue;
    Plotly.purge(old);
    plots.delete(key);
  }
}

// A plot of another size is drawn afresh: resizing it would leave its legend and its fonts as they were.
function fit(element) {
  const drawn = element.firstElementChild?._fullLayout;
  if (!drawn || !element.offsetParent) return;
  if (Math.abs(drawn.width - element.clientWidth) <= 1 && Math.abs(drawn.height - element.clientHeight) <= 1) return;
  plots.delete(element.drawn);
  element.drawn = null;
  draw(element, element.chart);
}

async function draw(element, chart) {
  element.chart = chart;
  element.setAttribute("aria-label", chart.alt);
  const { color, fontFamily } = getComputedStyle(element);
  const wanted = JSON.stringify([chart.figure, color, zoom()]);
  element.sizeWatcher ??= new ResizeObserver(() => fit(element));
  element.sizeWatcher.observe(element);
  if (element.drawn === wanted) return;
  element.drawn = wanted;
  let plot = plots.get(wanted);
  if (plot && !plot.isConnected) {
    element.replaceChildren(plot);
    keep(wanted, plot);
    return fit(element);
  }
  const turn = (element.turn = Symbol());
  const Plotly = await loadPlotly();
  await new Promise((done) => requestAnimationFrame(() => setTimeout(done))); // the words paint first
  if (element.turn !== turn || element.drawn !== wanted || !element.isConnected) return;
  const [{ data, layout }] = JSON.parse(wanted); // a copy, because Plotly writes into what it is given
  const font = { color, family: fontFamily, size: 14 * zoom() };
  for (const side of "lrtb") layout.margin[side] *= zoom();
  element.replaceChildren((plot = document.createElement("div")));
  keep(wanted, plot);
  await Plotly.newPlot(plot, data, { ...layout, font, width: element.clientWidth, height: element.clientHeight }, { displayModeBar: false });
}

function release(element) {
  element.sizeWatcher?.disconnect();
}

// On white, with its title, whatever the page's theme. `chosen` is where the slider's marker stands.
async function savePicture(element, title, chosen) {
  const [{ data, layout }] = JSON.parse(element.drawn);
  const text = Object.assign(document.createElement("p"), { textContent: title }).innerHTML;
  const marker = { type: "line", x0: chosen, x1: chosen, yref: "paper", y0: 0, y1: 1, line: { width: 1 } };
  const titled = {
    ...layout,
    title: { text, x: 0.01, y: 0.98, yanchor: "top" },
    margin: { ...layout.margin, t: layout.margin.t + 70 },
    shapes: [...(layout.shapes ?? []), ...(chosen === undefined ? [] : [marker])],
    paper_bgcolor: "white",
    font: { size: 15, color: "#1b2430" },
  };
  const size = { width: 900, height: Math.max(layout.height + 70, 480), scale: 2 };
  const href = await (await loadPlotly()).toImage({ data, layout: titled }, size);
  Object.assign(document.createElement("a"), { href, download: `${title.split(":")[0] || "chart"}.png` }).click();
}
