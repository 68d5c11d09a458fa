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

function fit(element) {
  const plot = element.firstElementChild;
  const [width, height, drawn] = [element.clientWidth, element.clientHeight, plot?._fullLayout];
  const moved = drawn && (Math.abs(drawn.width - width) > 1 || Math.abs(drawn.height - height) > 1);
  if (moved && element.offsetParent) Plotly.relayout(plot, { width, height });
}

async function draw(element, { figure, alt }) {
  element.setAttribute("aria-label", alt);
  const { color, fontFamily } = getComputedStyle(element);
  const wanted = JSON.stringify([figure, color, zoom()]);
  element.sizeWatcher ??= new ResizeObserver(() => fit(element));
  element.sizeWatcher.observe(element);
  if (element.drawn === wanted) return;
  element.drawn = wanted;
  let plot = plots.get(wanted);
  if (plot && !plot.isConnected) {
    element.replaceChildren(plot);
    fit(element);
    return keep(wanted, plot);
  }
  const Plotly = await loadPlotly();
  await new Promise((done) => requestAnimationFrame(() => setTimeout(done))); // the words paint first
  if (element.drawn !== wanted || !element.isConnected) return;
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
