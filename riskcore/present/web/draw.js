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

async function draw(element, { figure, alt }) {
  element.setAttribute("aria-label", alt);
  const { color, fontFamily } = getComputedStyle(element);
  const wanted = JSON.stringify([figure, color, zoom()]);
  if (element.drawn === wanted) return;
  element.drawn = wanted;
  const Plotly = await loadPlotly();
  await new Promise((done) => requestAnimationFrame(() => setTimeout(done))); // the words paint first
  if (element.drawn !== wanted || !element.isConnected) return;
  const [{ data, layout }] = JSON.parse(wanted); // a copy, because Plotly writes into what it is given
  const font = { color, family: fontFamily, size: 14 * zoom() };
  for (const side of "lrtb") layout.margin[side] *= zoom();
  await Plotly.react(element, data, { ...layout, font, width: element.clientWidth, height: element.clientHeight }, { displayModeBar: false });
  if (element.sizeWatcher) return;
  element.sizeWatcher = new ResizeObserver(() => {
    const { width, height } = element._fullLayout ?? {};
    const moved = Math.abs(width - element.clientWidth) > 1 || Math.abs(height - element.clientHeight) > 1;
    if (moved && element.offsetParent) Plotly.relayout(element, { width: element.clientWidth, height: element.clientHeight });
  });
  element.sizeWatcher.observe(element);
}

function release(element) {
  element.sizeWatcher?.disconnect();
  window.Plotly?.purge(element);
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
