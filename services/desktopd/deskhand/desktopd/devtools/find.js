// What a routine's step asks of a page. It extends page.js, and knows elements by keys that it hands out.
({ CONTROL, cut, oneLine, elementsIn, lineageAt, contentBox, surroundings, orderOf, focused, pick }, page) => {
  const SPOTS = [[0.5, 0.5], [0.15, 0.5], [0.85, 0.5], [0.04, 0.5], [0.5, 0.15], [0.5, 0.85]];
  const NOT_TYPED = "checkbox radio submit button reset image file range color week month".split(" ");
  const FORMATS = {
    date: { year: "numeric", month: "2-digit", day: "2-digit" },
    time: { hour: "2-digit", minute: "2-digit" },
  };
  const memory = { elements: new Map(), keys: new WeakMap(), seen: null };

  function keyOf(element) {
    if (!memory.keys.has(element)) {
      const key = Math.random().toString(36);
      memory.keys.set(element, key);
      memory.elements.set(key, new WeakRef(element));
    }
    return memory.keys.get(element);
  }

  function known(key) {
    const element = memory.elements.get(key).deref();
    if (!element.isConnected) throw new Error("It has left the page.");
    return element;
  }

  const isShown = element => element.checkVisibility({ visibilityProperty: true });
  const faces = element => [element, ...(element.labels ?? [])].filter(isShown);
  const controls = () => [...elementsIn(document)].filter(each => each.matches(CONTROL) && faces(each).length);
  const nextFrame = () => new Promise(done => (requestAnimationFrame(done), setTimeout(done, 200)));
  const choices = select => [...select.options].filter(each => !each.matches(":disabled") && getComputedStyle(each).display !== "none");

  // All that a name could be made of. Asking Chromium for every control's name would take far longer.
  function wordsIn(node, withStyle) {
    if (node.nodeType !== Node.ELEMENT_NODE) return node.data ?? "";
    const children = node.assignedNodes?.({ flatten: true }) ?? (node.shadowRoot ?? node).childNodes;
    const inner = [...children].map(each => wordsIn(each, withStyle));
    const styled = withStyle ? ["::before", "::after"].map(each => getComputedStyle(node, each).content) : [];
    const labels = (node.ariaLabelledByElements ?? []).map(each => `${each.textContent} ${each.ariaLabel} ${each.value}`);
    const stated = ["aria-label", "title", "alt", "placeholder", "aria-placeholder", "value"].map(each => node.getAttribute(each));
    return [...stated, ...styled, ...labels, inner.join("")].join("");
  }

  function mayBeNamed(element, name, isLastTry) {
    if (element.matches("[type=submit], [type=reset], [type=file], summary, audio, video") && isLastTry) return true;
    const words = [element, ...(element.labels ?? [])].map(each => wordsIn(each, isLastTry)).join("").toLowerCase();
    const needed = name.toLowerCase().replace(/\[masked:\w*\]?/g, "").match(/[\p{L}\p{N}]+/gu) ?? [];
    return needed.every(each => words.includes(each));
  }

  function kindOf(element) {
    if (element.matches("select")) return element.multiple || element.size > 1 ? "list" : "menu";
    if (element.matches("input[type=checkbox], input[type=radio], [aria-checked], [aria-pressed]")) return "box";
    if (element.matches("textarea") || element.isContentEditable) return "lines";
    if (!element.matches("input") || NOT_TYPED.includes(element.type)) return "other";
    return element.type === "password" ? "password" : /^(date|time)/.test(element.type) ? element.type : "line";
  }

  function valueOf(element) {
    if (element.matches("select")) return [...element.selectedOptions].map(each => oneLine(each.label)).join(", ");
    if (kindOf(element) === "box") {
      const state = String(element.ariaChecked ?? element.ariaPressed ?? element.checked);
      return { true: "yes", false: "no" }[element.matches("input") ? element.checked : state] ?? "partly";
    }
    if (element.matches("input, textarea")) return element.value;
    return element.innerText.replaceAll("\u00a0", " ").replace(/\n$/, "");
  }

  // The parts of a date or a time, in the order in which the field takes them.
  function segmentsOf(element) {
    const { date, time } = FORMATS;
    const format = { date, time, "datetime-local": { ...date, ...time } }[element.type];
    const parts = format ? new Intl.DateTimeFormat(undefined, format).formatToParts(0) : [];
    return parts.map(each => each.type).filter(each => each !== "literal");
  }

  function state(element) {
    const kind = kindOf(element), value = cut(valueOf(element), 1_000_000);
    return {
      kind,
      value: kind === "password" ? "*".repeat([...value].length) : value,
      is_enabled: !element.matches(":disabled") && !element.closest("[aria-disabled=true]"),
      is_writable: element.matches(":read-write"),
      has_keyboard: focused() === element,
      is_hovered: faces(element).some(each => each.matches(":not(:root):hover")), // Alone, it is for links in an old page.
      is_open: element.matches("select") && (!CSS.supports("selector(:open)") || element.matches(":open")),
      is_button: element.matches("button, a[href], summary, input, [role=button]") && ["box", "other"].includes(kind),
      options: element.matches("select") ? choices(element).map(each => cut(oneLine(each.label), 1000)) : [],
      segments: segmentsOf(element),
      origin,
    };
  }

  // A point at which a click reaches this very control, and not one within it or over it.
  function spotOn(control) {
    for (const face of faces(control)) {
      for (const box of face.getClientRects()) {
        const left = Math.max(box.left, 0), width = Math.min(box.right, innerWidth) - left;
        const top = Math.max(box.top, 0), height = Math.min(box.bottom, innerHeight) - top;
        if (width < Math.min(box.width, 8) || height < Math.min(box.height, 8) || width < 2 || height < 2) continue;
        for (const [across, down] of SPOTS) {
          const x = left + width * across, y = top + height * down;
          if ([...lineageAt(x, y)].find(each => each === face || each.matches(CONTROL)) === face) return [x, y];
        }
      }
    }
    return null;
  }

  async function reveal(element) {
    const face = faces(element).findLast(each => each === element || element.getBoundingClientRect().width < 2);
    face?.scrollIntoView({ block: "center", inline: "center", behavior: "instant" });
    await nextFrame();
    await nextFrame();
    return true;
  }

  function coverOf(element) {
    const { x, y, width, height } = element.getBoundingClientRect();
    const over = [...lineageAt(x + width / 2, y + height / 2)][0];
    return cut(oneLine(over?.innerText), 200);
  }

  async function aim(key) {
    const element = known(key), place = () => JSON.stringify(faces(element).map(each => each.getBoundingClientRect()));
    if (!spotOn(element)) await reveal(element);
    const before = place(), isStarting = document.getAnimations().some(each => each.pending && each.effect?.target?.contains(element));
    await nextFrame();
    if (document.getAnimations().length) await nextFrame(); // The first look may have had that frame's time.
    const spot = spotOn(element);
    const { x, y, width, height } = element.getBoundingClientRect();
    return { spot, box: [x, y, width, height], is_moving: isStarting || place() !== before, cover: spot ? "" : coverOf(element) };
  }

  // From a point in a frame to the same point in the page around it, if nothing lies over it there.
  function through(key, x, y) {
    const frame = known(key), [left, top] = contentBox(frame);
    return [...lineageAt(left + x, top + y)][0] === frame ? [left + x, top + y] : [];
  }

  // Notes from now on what the page does. A press or a new focus only restyles those two controls.
  function watch(key, texts) {
    memory.seen?.end.abort();
    const restyled = [key && known(key), focused()].filter(Boolean);
    const seen = (memory.seen = { end: new AbortController(), changed_at: null, rewritten: false, marks: 0 });
    const note = () => (seen.changed_at = performance.now());
    const observer = new MutationObserver(records => {
      for (const { type, target, attributeName, addedNodes } of records) {
        if (["class", "style"].includes(attributeName) && restyled.some(each => each.contains(target))) continue;
        const written = type === "characterData" ? [target] : [...addedNodes];
        seen.rewritten ||= written.some(node => texts.some(text => oneLine(node.textContent).includes(text)));
        note();
      }
    });
    const roots = [document, ...[...elementsIn(document)].map(each => each.shadowRoot).filter(Boolean)];
    for (const root of roots) observer.observe(root, { subtree: true, childList: true, attributes: true, characterData: true });
    const options = { capture: true, signal: seen.end.signal };
    for (const type of ["input", "reset", "hashchange"]) addEventListener(type, note, options);
    addEventListener("keyup", event => (seen.marks += event.code === "ShiftRight"), options);
    seen.end.signal.onabort = () => observer.disconnect();
    return true;
  }

  return {
    aim,
    through,
    watch,
    reveal: key => reveal(known(key)),
    state: key => state(known(key)),
    focus: key => (known(key).focus({ preventScroll: true }), true),
    blur: key => (known(key).blur(), true),
    option: (key, place) => keyOf(choices(known(key))[place]),
    pickKeys: keys => pick(keys.map(known)),
    text: page.text,
    view: page.view,
    frames: () => (page.pickFrames(), globalThis.picked.map(keyOf)),
    withKeyboard: () => (focused() && !focused().matches("body") ? [keyOf(focused())] : []),
    modal: () => cut(oneLine(document.querySelector(":modal")?.innerText), 200),
    fields: () => controls().filter(each => kindOf(each) !== "other").map(state),
    candidates(name) {
      const all = controls(), likely = all.filter(each => mayBeNamed(each, name, false));
      return (likely.length ? likely : all.filter(each => mayBeNamed(each, name, true))).map(each => ({
        key: keyOf(each),
        near: cut(surroundings(each), 2000),
        handles: [each.id, each.getAttribute("name"), orderOf(each)].filter(Boolean).map(handle => cut(handle, 200)),
      }));
    },
    async news() {
      await nextFrame();
      const { changed_at, rewritten, marks } = memory.seen;
      return { quiet_s: changed_at === null ? null : (performance.now() - changed_at) / 1000, rewritten, marks };
    },
  };
}
