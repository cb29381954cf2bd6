// The browser's half of labelling.Labeller. It shows one view at a time, and every message names
// the frame and the joint of the view that was on screen.
const PAGE = `
  <div class="tools">
    <button data-do="previous" data-key="ArrowLeft" title="Left arrow">Previous</button>
    <button data-do="next" data-key="ArrowRight" title="Right arrow">Next</button>
    <button data-do="hide" data-key="h" title="H">Hidden</button>
    <button data-do="undo" data-key="z" title="Z">Undo</button>
    <button data-do="accept" data-key="a" title="A">Accept</button>
    <button data-do="accept_all" data-key="s" title="S">Accept the rest</button>
    <button data-zoom="2" data-key="+" title="+, at the pointer">Zoom in</button>
    <button data-zoom="0.5" data-key="-" title="−">Zoom out</button>
  </div>
  <p role="status"></p>
  <div class="window"><div class="stage"><img draggable="false"><div class="marks"></div></div></div>
  <div class="joints"></div>
  <p class="remains"><progress></progress> <span></span></p>
  <p role="alert"></p>`;
const MOST_ZOOM = 16;

function element(tag, className, textContent, colour) {
  const made = Object.assign(document.createElement(tag), { className, textContent });
  made.style.setProperty("--colour", colour);
  return made;
}

function render({ model, el: host }) {
  const el = host.appendChild(document.createElement("div")); // The library restyles the host.
  Object.assign(el, { className: "posegp-labeller", innerHTML: PAGE, tabIndex: 0 });
  el.dataset.lmSuppressShortcuts = true; // JupyterLab has its own uses for our keys.
  const find = (selector) => el.querySelector(selector);
  const [viewport, stage, image] = [".window", ".stage", "img"].map(find);
  let view, jpeg, pointer;
  let zoom = 1;
  el.ariaBusy = true;

  // Nothing is sent until the last message has its answer, so clicks never queue in a busy kernel.
  function send(action, more) {
    el.focus({ preventScroll: true }); // The button that had the focus may be about to go.
    if (el.ariaBusy === "true") return;
    el.ariaBusy = true;
    model.send({ action, frame: view.frame, joint: view.joint, ...more });
  }

  function mark(joint, j) {
    const [x, y] = joint.place ?? joint.guess;
    const dot = element("span", joint.place ? "mark" : "mark guess", "", joint.colour);
    dot.classList.toggle("chosen", j === view.joint);
    dot.dataset.number = j + 1;
    dot.style.left = `${(100 * (x + 0.5)) / view.size[0]}%`;
    dot.style.top = `${(100 * (y + 0.5)) / view.size[1]}%`;
    return dot;
  }

  function chip(joint, j) {
    const button = element("button", joint.state, `${j + 1} ${joint.name}`, joint.colour);
    button.ariaPressed = j === view.joint;
    button.onclick = () => send("choose", { joint: j });
    return button;
  }

  async function refresh() {
    const [nextView, nextJpeg] = [model.get("view"), model.get("jpeg")];
    if (nextJpeg !== jpeg) {
      el.ariaBusy = true;
      URL.revokeObjectURL(image.src);
      image.src = URL.createObjectURL(new Blob([nextJpeg], { type: "image/jpeg" }));
      await image.decode().catch(() => {});
    }
    [view, jpeg] = [nextView, nextJpeg];
    const [width, height] = view.size;
    viewport.style.aspectRatio = stage.style.aspectRatio = `${width} / ${height}`;
    viewport.style.maxWidth = `${Math.min(760, (560 * width) / height)}px`;
    image.alt = view.alt;
    const shown = (joint, j) => (joint.place || joint.guess ? [mark(joint, j)] : []);
    find(".marks").replaceChildren(...view.joints.flatMap(shown));
    find(".joints").replaceChildren(...view.joints.map(chip));
    for (const button of el.querySelectorAll("[data-do]")) {
      button.hidden = !(button.dataset.do in view.actions);
      button.disabled = !view.actions[button.dataset.do];
    }
    Object.assign(find("progress"), { max: view.total, value: view.total - view.left });
    find(".remains span").textContent = view.progress;
    find("[role=status]").textContent = view.prompt;
    find("[role=alert]").textContent = view.error;
    el.dataset.turn = view.turn;
    el.ariaBusy = false;
  }
  let queue = Promise.resolve();
  const enqueue = () => (queue = queue.then(refresh));
  model.on("change:view", enqueue);
  enqueue();

  // The point under the pointer stays there. Without one, the chosen joint comes to the middle.
  function magnify(factor, at) {
    const [outer, inner] = [viewport, stage].map((box) => box.getBoundingClientRect());
    const middle = { x: outer.left + outer.width / 2, y: outer.top + outer.height / 2 };
    const [from, to] = [at ?? find(".chosen")?.getBoundingClientRect() ?? middle, at ?? middle];
    const before = zoom;
    zoom = Math.min(MOST_ZOOM, Math.max(1, zoom * factor));
    stage.style.width = `${100 * zoom}%`;
    viewport.style.overflow = zoom > 1 ? "auto" : "hidden";
    viewport.scrollLeft = ((from.x - inner.left) * zoom) / before - (to.x - outer.left);
    viewport.scrollTop = ((from.y - inner.top) * zoom) / before - (to.y - outer.top);
  }

  stage.onpointermove = (event) => (pointer = { x: event.clientX, y: event.clientY });
  stage.onpointerleave = () => (pointer = undefined);
  stage.onclick = (event) => {
    if (event.detail > 1 || view?.joint == null) return; // A double click counts once.
    const box = stage.getBoundingClientRect();
    send("place", {
      x: ((event.clientX - box.left) / box.width) * view.size[0] - 0.5,
      y: ((event.clientY - box.top) / box.height) * view.size[1] - 0.5,
    });
  };
  for (const button of el.querySelectorAll(".tools button")) {
    const { do: action, zoom: factor } = button.dataset;
    button.onclick = () => (action ? send(action) : magnify(factor, pointer));
  }
  el.onkeydown = (event) => {
    const button = [...el.querySelectorAll("[data-key]")].find((b) => b.dataset.key === event.key);
    if (!button || event.ctrlKey || event.metaKey || event.altKey) return;
    event.preventDefault();
    event.stopPropagation();
    button.click();
  };
}

export default { render };
