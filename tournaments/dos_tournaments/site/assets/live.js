// Keeps an open page up to date. It reads the page again every few seconds, and changes only what
// differs, so that the reader's scrolling, focus and open details stay as they are.
"use strict";

// From file:// a page cannot fetch itself. It loads a copy in a frame, which hands its text over.
const isCopy = window.name === "dos-copy";

(() => {
  const POLL_MS = 3000, PATIENCE_MS = 20000;
  const WRONG_CLOCK_MS = 30000;
  const UNITS = [[86400, "days"], [3600, "h"], [60, "min"]];
  let clockError = 0, shownText = "";

  if (isCopy) return parent.postMessage(document.documentElement.outerHTML, "*");

  // Times

  function span(seconds) {
    const [size, unit] = UNITS.find(([size]) => seconds >= 2 * size) ?? [1, "s"];
    return `${Math.floor(seconds / size)} ${unit}`;
  }

  function tellTimes(root) {
    for (const time of root.querySelectorAll(".ago, .countdown")) {
      const since = (Date.now() - clockError - Date.parse(time.dateTime)) / 1000;
      let words = `${span(Math.max(since, 0))} ago`;
      if (time.matches(".countdown")) words = since < 0 ? `${span(-since)} left` : "It has passed";
      if (time.textContent !== words) time.textContent = words;
    }
  }

  // Reading the page again. Both ways give its text, or null if it has left the site.

  async function fetched() {
    const answer = await fetch(location.href, { cache: "no-cache", signal: AbortSignal.timeout(PATIENCE_MS) });
    if (answer.status === 404) return null;
    if (!answer.ok) throw new Error(answer.statusText);
    const error = Date.now() - Date.parse(answer.headers.get("Date")) - 1000 * answer.headers.get("Age");
    clockError = Math.abs(error) > WRONG_CLOCK_MS ? error : 0;
    return answer.text();
  }

  function framed() {
    const frame = Object.assign(document.createElement("iframe"), { name: "dos-copy", hidden: true });
    const done = new AbortController();
    return new Promise((resolve, reject) => {
      addEventListener("message", ({ source, data }) => source === frame.contentWindow && resolve(data), done);
      setTimeout(reject, PATIENCE_MS);
      frame.src = `${location.pathname.split("/").at(-1)}?${Date.now()}`;
      document.body.append(frame);
    }).finally(() => {
      done.abort();
      frame.remove();
    });
  }

  // Changing only what differs

  // A link is known by its target, so that none changes under the reader.
  const keyOf = (node) => `${node.nodeName} ${node.dataset?.key ?? node.getAttribute?.("href") ?? node.classList?.[0] ?? ""}`;
  // What another script looks after is left as it is, and so is a list's item that has the focus.
  const isKept = (node) => node.dataset?.kept !== undefined;
  const mustStay = (node) => isKept(node) || (node.nodeName === "LI" && node.contains(document.activeElement));

  function morph(old, fresh) {
    if (old.nodeType !== Node.ELEMENT_NODE) {
      if (old.data !== fresh.data) old.data = fresh.data;
      return;
    }
    for (const name of new Set([...old.getAttributeNames(), ...fresh.getAttributeNames()])) {
      const value = fresh.getAttribute(name);
      if (name === "open" || value === old.getAttribute(name)) continue;
      if (value === null) old.removeAttribute(name);
      else old.setAttribute(name, value);
    }
    const unused = new Map();
    for (const child of old.childNodes) {
      if (!unused.has(keyOf(child))) unused.set(keyOf(child), []);
      unused.get(keyOf(child)).push(child);
    }
    const wanted = [...fresh.childNodes].map((child) => {
      const twin = unused.get(keyOf(child))?.shift();
      if (twin && !isKept(twin)) morph(twin, child);
      return twin ?? child;
    });
    for (const child of [...unused.values()].flat()) {
      if (mustStay(child)) wanted.push(child);
      else child.remove();
    }
    // Moving an element takes its focus away, so the others move around the one that has it.
    let next = null;
    for (const child of wanted.reverse()) {
      const inPlace = child.parentNode === old && child.nextSibling === next;
      if (!inPlace && !child.contains(document.activeElement)) old.insertBefore(child, next);
      else while (child.nextSibling !== next) old.insertBefore(child.nextSibling, child);
      next = child;
    }
  }

  const topOf = (element) => element.getBoundingClientRect().top;

  function show(page) {
    // A row is no landmark: the page would follow it as it changed places.
    const landmarks = [...document.querySelectorAll("main :is(h2, h3, p, table, summary, ul, dl)")]
      .filter((each) => scrollY > 0 && each.getBoundingClientRect().bottom > 0)
      .map((each) => [each, topOf(each)]);
    const rows = [...document.querySelectorAll("main tr[data-key]")].map((row) => [row, row.offsetTop]);
    tellTimes(page);
    for (const part of ["title", "body > header", "main"]) morph(document.querySelector(part), page.querySelector(part));
    dispatchEvent(new Event("dos-renewed"));

    const [landmark, was] = landmarks.find(([each]) => each.isConnected) ?? [];
    if (landmark) scrollBy(0, topOf(landmark) - was);
    if (matchMedia("(prefers-reduced-motion)").matches) return;
    for (const [row, from] of rows.filter(([row, from]) => row.isConnected && row.offsetTop !== from)) {
      row.animate({ transform: [`translateY(${from - row.offsetTop}px)`, "none"] }, { duration: 600, easing: "ease" });
    }
  }

  async function renew() {
    let trouble = "";
    try {
      const text = await (location.protocol === "file:" ? framed() : fetched());
      if (text === null) trouble = "This page has left the site.";
      else if (text !== shownText) show(new DOMParser().parseFromString(text, "text/html"));
      shownText = text;
    } catch {
      trouble = "The site does not answer.";
    }
    const note = document.getElementById("trouble");
    if (note.textContent !== trouble) note.textContent = trouble;
  }

  async function keepRenewing() {
    if (!document.hidden) await renew();
    setTimeout(keepRenewing, POLL_MS);
  }

  tellTimes(document);
  setInterval(tellTimes, 1000, document);
  setTimeout(keepRenewing, POLL_MS);
})();
