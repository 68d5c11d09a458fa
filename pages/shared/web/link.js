// This tab's line to the server: it watches that the server is there, sends typed minutes, and downloads.
const OFFLINE = "The server cannot be reached, so nothing here can change or be saved. Minutes that you type are kept, and sent when it is back.";
const BEHIND = "The meeting has changed in another tab. This tab, and its downloads, show it as it was.";
const LONG_OUTAGE_MS = 15000;

class Link {
  constructor() {
    this.unsent = JSON.parse(sessionStorage.riskcoreMinutes ?? "{}"); // by subject, then by field
    this.waiting = new Map();
    this.number = 0;
    this.banner = Object.assign(document.createElement("div"), { className: "rc-banner", role: "alert", hidden: true });
    document.body.append(this.banner);
    this.making = new Set();
    this.listenForDownloads();
    addEventListener("pagehide", () => Object.keys(this.unsent).forEach((subject) => this.post(subject)));
    setInterval(() => this.watch(), 1000);
  }

  // Pressing a button leaves the box that was being typed in, and the answer to that may replace the button
  // before it is released. There is then no click, so a release where the button stood counts as one.
  listenForDownloads() {
    let pressed;
    addEventListener("mousedown", ({ target, button }) => {
      const found = button === 0 && target.closest?.("[data-download]");
      pressed = found && { name: found.dataset.download, box: found.getBoundingClientRect() };
    });
    addEventListener("mouseup", ({ x, y }) => {
      const { name, box } = pressed || {};
      if (box && x >= box.left && x <= box.right && y >= box.top && y <= box.bottom) this.download(name);
    });
    addEventListener("click", ({ target }) => this.download(target.closest?.("[data-download]")?.dataset.download));
  }

  update(data, send) {
    if (this.data && data.cookie !== this.data.cookie) window.riskcorePlots?.clear(); // as when an extract is forgotten
    if (data.tab !== this.data?.tab) this.number = 0;
    Object.assign(this, { data, send });
    document.cookie = data.cookie;
    this.showAddress();
    this.waiting.get(data.answered)?.();
  }

  showAddress() {
    if (location.search !== `?${this.data.query}`) history.replaceState(history.state, "", `?${this.data.query}`);
  }

  call(path, options) {
    return fetch(`tab/${this.data.tab}/${path}`, options);
  }

  // Resolves once the page's own script has seen all that was sent before.
  ask(holdStill) {
    const id = `${Date.now()}-${performance.now()}`;
    this.send("asked", { id, holdStill });
    return new Promise((done, fail) => {
      this.waiting.set(id, done);
      setTimeout(() => fail(Error(OFFLINE)), LONG_OUTAGE_MS);
    }).finally(() => this.waiting.delete(id));
  }

  say(text, label, action) {
    if (this.said === text) return;
    this.said = text;
    this.banner.hidden = !text;
    this.banner.textContent = text;
    if (label) this.banner.append(Object.assign(document.createElement("button"), { textContent: label, onclick: action }));
  }

  async watch() {
    if (this.watching) return;
    this.watching = true;
    try {
      const response = await this.call("state", { signal: AbortSignal.timeout(8000) });
      if (response.status >= 500) throw Error(OFFLINE);
      await this.follow(response.ok ? await response.json() : null);
    } catch {
      this.lostAt ??= Date.now();
      this.say(OFFLINE);
    }
    this.watching = false;
  }

  async follow(state) {
    if (!state && this.lostAt) this.retype?.(); // the server has restarted, and has none of the minutes
    await this.flush();
    const wasLongGone = Date.now() - (this.lostAt ?? Infinity) > LONG_OUTAGE_MS;
    const wasUnknown = this.unknown === this.data.tab;
    [this.lostAt, this.unknown] = [null, state ? null : this.data.tab];
    if (wasLongGone || (!state && wasUnknown && this.wasKnown)) return location.reload();
    if (!state) return;
    this.wasKnown = true;
    for (const note of document.querySelectorAll(".rc-saved")) note.textContent = state.saved;
    if (state.behind && this.wasBehind) this.say(BEHIND, "Show the changes", () => this.ask(false));
    else if ([OFFLINE, BEHIND].includes(this.said)) this.say("");
    this.wasBehind = state.behind;
    // Typing over minutes that this tab has not seen would lose them.
    if (state.lacksMinutes && !state.behind) this.ask(false).catch(() => {});
    for (const form of document.querySelectorAll(".rc-minutes")) form.inert = state.lacksMinutes && state.behind;
    this.showAddress();
  }

  keep(subject, name, text) {
    (this.unsent[subject] ??= {})[name] = text;
    sessionStorage.riskcoreMinutes = JSON.stringify(this.unsent);
    this.flush().catch(() => this.say(OFFLINE));
  }

  post(subject) {
    const body = JSON.stringify({ subject: JSON.parse(subject), fields: this.unsent[subject], number: ++this.number });
    return this.call("minutes", { method: "POST", body, keepalive: body.length < 16000 });
  }

  // One message at a time, so that an older text never lands on a newer one.
  flush() {
    const sendAll = async () => {
      for (const subject of Object.keys(this.unsent)) {
        const sent = JSON.stringify(this.unsent[subject]);
        const response = await this.post(subject);
        if (response.status >= 500) throw Error(OFFLINE);
        this.onProblem?.(await response.text());
        if (JSON.stringify(this.unsent[subject]) === sent) delete this.unsent[subject];
        sessionStorage.riskcoreMinutes = JSON.stringify(this.unsent);
      }
    };
    return (this.sending = (this.sending ?? Promise.resolve()).then(sendAll, sendAll));
  }

  showMaking() {
    for (const button of document.querySelectorAll("[data-download]")) button.ariaBusy = this.making.has(button.dataset.download) ? "true" : null;
  }

  async download(name) {
    if (!name || this.making.has(name)) return;
    this.making.add(name);
    this.showMaking();
    try {
      await this.flush();
      await this.ask(true);
      const response = await this.call(`download/${name}`);
      if (!response.ok) throw Error(await response.text());
      const href = URL.createObjectURL(await response.blob());
      Object.assign(document.createElement("a"), { href, download: name }).click();
      setTimeout(() => URL.revokeObjectURL(href), 60000);
      if (name.endsWith("record.json")) await this.ask(true); // so that the page says it is saved
    } catch (error) {
      this.say(error instanceof TypeError ? OFFLINE : error.message, "Close", () => this.say(""));
    }
    this.making.delete(name);
    this.showMaking();
  }
}

function mount({ data, setTriggerValue }) {
  (window.riskcoreLink ??= new Link()).update(data, setTriggerValue);
  dispatchEvent(new Event("riskcore-link"));
}
