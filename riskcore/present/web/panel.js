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

class Panel {
  constructor(root) {
    this.root = root;
    this.view = 0;
    this.slider = root.querySelector("[type=range]");
    this.typed = root.querySelector(".typed");
    this.plot = root.querySelector(".plot");
    this.marker = root.querySelector(".marker");
    this.sizes = new ResizeObserver((changed) => {
      changed.forEach(({ target }) => layOutIcons(target));
      this.paint();
    });
    this.slider.oninput = () => {
      const gaps = this.data.places.map((place) => Math.abs(place - this.slider.valueAsNumber));
      this.move(gaps.indexOf(Math.min(...gaps)));
    };
    this.slider.onkeydown = (event) => {
      if (!(event.key in STEPS)) return;
      event.preventDefault();
      this.move(Math.max(0, Math.min(this.data.ratios.length - 1, this.position + STEPS[event.key])));
      this.slider.value = this.data.places[this.position];
    };
    this.slider.onchange = this.slider.onkeyup = this.slider.onblur = () => this.moving && this.report();
    this.slider.onpointerup = () => setTimeout(this.slider.onchange);
    root.querySelector(".rc-picture").onclick = () => savePicture(this.plot, this.data.curves[this.view].title, this.data.places[this.position]);
    this.typed.onchange = () => this.report(this.typed.valueAsNumber);
    root.querySelector("[data-part=scales]").onchange = () => this.report();
    root.querySelector("[data-part=views]").onchange = ({ target }) => {
      this.view = Number(target.value);
      this.paintCurve();
      this.paint();
    };
  }

  move(position) {
    this.moving = true;
    this.position = position;
    this.typed.value = this.data.ratioTexts[position];
    this.paint();
  }

  report(ratio = this.data.ratios[this.position]) {
    this.moving = false;
    this.awaited = `${Date.now()}-${performance.now()}`;
    this.send("report", { id: this.awaited, ratio, scale: this.root.querySelector("[name=rc-scale]:checked").value });
  }

  update(data, send) {
    // An answer to an earlier report must not pull the slider back from where the hand has since taken it.
    const behind = this.moving || (this.awaited && this.awaited !== data.heard);
    const held = behind ? data.ratios.indexOf(this.data.ratios[this.position]) : -1;
    Object.assign(this, { data, send, position: held < 0 ? data.position : held });
    for (const element of this.root.querySelectorAll("[data-part]")) {
      const markup = data.parts[element.dataset.part];
      if (element.markup !== markup) element.innerHTML = element.markup = markup;
    }
    if (!behind) {
      this.awaited = null;
      this.slider.value = data.places[this.position];
      if (document.activeElement !== this.typed || data.heard !== this.heard) this.typed.value = data.ratioTexts[this.position];
      this.heard = data.heard;
    }
    if (!behind || !this.root.querySelector("[name=rc-scale]:checked")) this.choose("scale", data.scale);
    this.choose("view", this.view);
    this.slots = [...this.root.querySelectorAll("[data-slot]")];
    this.canvases = [...this.root.querySelectorAll("canvas")];
    this.sizes.disconnect();
    this.canvases.forEach((canvas) => this.sizes.observe(canvas));
    const { t, r, b, l } = data.margin;
    this.marker.parentElement.style.inset = [t, r, b, l].map((side) => `${side * zoom()}px`).join(" ");
    this.paintCurve();
    this.paint();
  }

  choose(name, value) {
    this.root.querySelector(`[name=rc-${name}][value="${value}"]`).checked = true;
  }

  paintCurve() {
    draw(this.plot, this.data.curves[this.view]);
  }

  paint() {
    const { data, position } = this;
    for (const slot of this.slots) {
      const text = data.slots[slot.dataset.slot][position];
      if (slot.textContent !== text) slot.textContent = text;
    }
    for (const canvas of this.canvases) drawIcons(canvas, data.icons[canvas.dataset.icons][position]);
    this.slider.setAttribute("aria-valuetext", data.ratioTexts[position]);
    this.marker.style.left = `${100 * data.places[position]}%`;
    for (const dot of this.marker.children) {
      const height = data.curves[this.view].heights[dot.className]?.[position];
      dot.hidden = height == null;
      dot.style.bottom = `${100 * height}%`;
    }
  }
}

function mount({ data, parentElement, setTriggerValue }) {
  const panel = (parentElement.querySelector(".rc-panel").panel ??= new Panel(parentElement));
  panel.update(data, setTriggerValue);
  return () => {
    panel.sizes.disconnect();
    release(panel.plot);
  };
}
