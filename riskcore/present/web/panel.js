// Looks up and draws. Python has computed every figure for every position of the slider.
const STEPS = { ArrowRight: 1, ArrowUp: 1, ArrowLeft: -1, ArrowDown: -1, PageUp: 15, PageDown: -15, Home: -999, End: 999 };

// In the order of Python's counts: missed, caught, unnecessary, safe.
const ICONS = [
  (pen, r) => {
    pen.strokeStyle = "#e0384b";
    pen.lineWidth = r * 0.65;
    pen.stroke(new Path2D(`M${-r} ${-r}L${r} ${r}M${r} ${-r}L${-r} ${r}`));
  },
  (pen, r) => {
    pen.fillStyle = "#12957f";
    pen.fillRect(-r, -r, 2 * r, 2 * r);
  },
  (pen, r) => {
    pen.fillStyle = "#8b93a0";
    pen.arc(0, 0, r * 0.9, 0, 7);
    pen.fill();
  },
  (pen, r) => {
    pen.strokeStyle = "#8b93a099";
    pen.arc(0, 0, r * 0.7, 0, 7);
    pen.stroke();
  },
];

function iconPatterns(canvas, cell) {
  return ICONS.map((paint) => {
    const tile = Object.assign(document.createElement("canvas"), { width: cell, height: cell });
    const pen = tile.getContext("2d");
    pen.translate(cell / 2, cell / 2);
    paint(pen, cell * 0.38);
    return canvas.getContext("2d").createPattern(tile, "repeat");
  });
}

function layOutIcons(canvas) {
  if (!canvas.clientWidth || !canvas.clientHeight) return;
  const [width, height] = [canvas.clientWidth, canvas.clientHeight].map((side) => Math.floor(side * devicePixelRatio));
  const cellFor = (columns) => Math.floor(Math.min(width / columns, height / Math.ceil(1000 / columns)));
  const columns = [40, 50, 25, 100, 32, 36, 28].reduce((best, next) => (cellFor(next) > cellFor(best) ? next : best));
  const cell = Math.max(cellFor(columns), 1);
  Object.assign(canvas, { width, height });
  canvas.grid = { columns, cell, patterns: iconPatterns(canvas, cell) };
}

function drawIcons(canvas, counts) {
  if (!canvas.grid) return;
  const { columns, cell, patterns } = canvas.grid;
  const pen = canvas.getContext("2d");
  pen.clearRect(0, 0, canvas.width, canvas.height);
  let next = 0;
  counts.forEach((count, kind) => {
    pen.fillStyle = patterns[kind];
    for (const end = next + count; next < end; ) {
      const run = Math.min(end - next, columns - (next % columns));
      pen.fillRect((next % columns) * cell, Math.floor(next / columns) * cell, run * cell, cell);
      next += run;
    }
  });
}

// One handle of the slider, with its box. It keeps its side of the other handle.
class Handle {
  constructor(panel, slider, typed) {
    Object.assign(this, { panel, slider, typed });
    slider.oninput = () => {
      const gaps = panel.data.places.map((place) => Math.abs(place - slider.valueAsNumber));
      this.move(gaps.indexOf(Math.min(...gaps)));
    };
    slider.onkeydown = (event) => {
      if (!(event.key in STEPS)) return;
      event.preventDefault();
      this.move(this.position + STEPS[event.key]);
      this.settle();
    };
    slider.onchange = slider.onkeyup = slider.onblur = () => panel.moving && panel.report();
    slider.onpointerup = () => setTimeout(slider.onchange);
    typed.oninput = typed.onblur = ({ type }) => (this.isTyping = type === "input");
    typed.onchange = () => {
      this.isTyping = false;
      panel.report(this);
    };
  }

  move(wanted) {
    const { first, second, data } = this.panel;
    const [least, most] = this === second ? [0, first.position - 1] : [data.second ? second.position + 1 : 0, data.ratios.length - 1];
    this.position = Math.max(least, Math.min(most, wanted));
    if (this.position !== wanted) this.settle();
    this.typed.value = data.ratioTexts[this.position];
    Object.assign(this.panel, { moving: true, moved: this });
    this.panel.paint();
  }

  settle() {
    this.slider.value = this.panel.data.places[this.position];
  }

  // An answer to an earlier report must not pull the handle back from where the hand has since taken it.
  follow(before, position, isBehind) {
    const { data } = this.panel;
    const held = isBehind ? data.ratios.indexOf(before.ratios[this.position]) : -1;
    this.position = held < 0 ? position : held;
    if (isBehind) return;
    this.settle();
    if (!this.isTyping) this.typed.value = data.ratioTexts[position];
  }
}

class Panel {
  constructor(root) {
    Object.assign(this, { root, view: 0, picture: "icons" });
    const [sliders, boxes] = ["[type=range]", ".typed"].map((selector) => root.querySelectorAll(selector));
    [this.first, this.second] = [0, 1].map((at) => new Handle(this, sliders[at], boxes[at]));
    [this.curveFrame, this.tradeFrame] = root.querySelectorAll(".frame");
    this.sizes = new ResizeObserver((changed) => {
      changed.forEach(({ target }) => target.getContext && layOutIcons(target));
      if (this.width !== root.querySelector(".words").clientWidth) this.keepRoomForWords();
      this.show({});
    });
    const [saveCurve, saveTrade] = root.querySelectorAll(".rc-picture");
    saveCurve.onclick = () => savePicture(this.curveFrame.firstElementChild, this.data.curves[this.view].title, this.data.places[this.first.position]);
    saveTrade.onclick = () => savePicture(this.tradeFrame.firstElementChild, this.data.trade.title);
    root.querySelector("[data-part=scales]").onchange = () => this.report();
    root.querySelector("[data-part=views]").onchange = ({ target }) => this.show({ view: Number(target.value) });
    root.querySelector("[data-part=pictures]").onchange = ({ target }) => this.show({ picture: target.value });
  }

  // What was typed goes as text, for Python to read.
  report(typedIn) {
    const [ratio, second] = [this.first, this.second].map((handle) => (handle === typedIn ? handle.typed.value : this.data.ratios[handle.position]));
    this.moving = false;
    this.awaited = `${Date.now()}-${performance.now()}`;
    const scale = this.root.querySelector("[name=rc-scale]:checked").value;
    this.send("report", { id: this.awaited, ratio, second: this.data.second ? second : null, scale });
  }

  update(data, send) {
    const before = this.data;
    const isBehind = this.moving || Boolean(this.awaited && this.awaited !== data.heard);
    Object.assign(this, { data, send });
    for (const element of this.root.querySelectorAll("[data-part]")) {
      const markup = data.parts[element.dataset.part];
      if (element.markup !== markup) element.innerHTML = element.markup = markup;
    }
    this.first.follow(before, data.position, isBehind);
    if (data.second) this.second.follow(before, data.second.position, isBehind);
    for (const element of this.root.querySelectorAll(".second")) element.hidden = !data.second;
    if (!isBehind) this.awaited = this.moved = null;
    if (!isBehind || !this.root.querySelector("[name=rc-scale]:checked")) this.choose("scale", data.scale);
    if (data.parts.pictures !== before?.parts.pictures) this.picture = this.root.querySelector("[name=rc-picture]").value;
    this.bars = [...this.root.querySelectorAll("[data-bar]")];
    this.slots = [...this.root.querySelectorAll("[data-slot]")];
    this.canvases = [...this.root.querySelectorAll("canvas")];
    this.sizes.disconnect();
    [...this.canvases, this.root.querySelector(".ask")].forEach((element) => this.sizes.observe(element));
    this.keepRoomForWords();
    this.show({});
  }

  // Each sentence gets the height of its longest form, so that the charts hold still during a drag.
  keepRoomForWords() {
    this.width = this.root.querySelector(".words").clientWidth;
    const steady = [...this.root.querySelectorAll(".rc-panel .steady")];
    for (const element of steady) {
      element.style.minHeight = "";
      for (const slot of element.querySelectorAll("[data-slot]")) {
        slot.textContent = this.data.slots[slot.dataset.slot].reduce((longest, text) => (text.length > longest.length ? text : longest));
      }
    }
    steady.map((element) => element.offsetHeight).forEach((height, at) => (steady[at].style.minHeight = `${height}px`));
  }

  choose(name, value) {
    this.root.querySelector(`[name=rc-${name}][value="${value}"]`).checked = true;
  }

  charts() {
    return [[this.curveFrame, this.data.curves[this.view]], ...(this.picture === "trade" ? [[this.tradeFrame, this.data.trade]] : [])];
  }

  show(choices) {
    Object.assign(this, choices);
    this.choose("view", this.view);
    this.choose("picture", this.picture);
    for (const element of this.root.querySelectorAll("[data-picture]")) element.hidden = element.dataset.picture !== this.picture;
    for (const [frame, chart] of this.charts()) {
      frame.lastElementChild.style.inset = [..."trbl"].map((side) => `${chart.margin[side] * zoom()}px`).join(" ");
      draw(frame.firstElementChild, chart);
    }
    this.paint();
  }

  paint() {
    const { data, first, second } = this;
    const whileSecondMoves = this.moved === second ? data.second.slots : {};
    for (const slot of this.slots) {
      const name = slot.dataset.slot;
      const text = whileSecondMoves[name]?.[second.position] ?? data.slots[name][first.position];
      if (slot.textContent !== text) slot.textContent = text;
    }
    for (const bar of this.bars) bar.style.setProperty("--length", data.bars[bar.dataset.bar][first.position]);
    if (this.picture === "icons") this.canvases.forEach((canvas) => drawIcons(canvas, data.icons[canvas.dataset.icons][first.position]));
    for (const { slider, position } of [first, second]) slider.setAttribute("aria-valuetext", data.ratioTexts[position] ?? "");
    this.root.querySelector(".marker").style.left = `${100 * data.places[first.position]}%`;
    for (const [frame, { markers }] of this.charts()) {
      for (const dot of frame.querySelectorAll(".overlay i")) {
        const [x, y] = (markers[dot.className] ?? [[], []]).map((along) => along[first.position]);
        dot.hidden = y == null;
        Object.assign(dot.style, { left: `${100 * x}%`, bottom: `${100 * y}%` });
      }
    }
  }
}

function mount({ data, parentElement }) {
  const panel = (parentElement.querySelector(".rc-panel").panel ??= new Panel(parentElement));
  panel.update(data, (...report) => window.riskcoreLink.send(...report));
  return () => {
    panel.sizes.disconnect();
    [panel.curveFrame, panel.tradeFrame].forEach((frame) => release(frame.firstElementChild));
  };
}
