// The browser's half of widgets.Picture: swaps images without flicker and reports the pointer.
function render({ model, el }) {
  el.className += " posegp-picture";
  el.innerHTML = '<img draggable="false"><span role="status">working…</span><pre role="alert"></pre>';
  const [image, , error] = el.children;
  image.alt = model.get("alt");
  [image.width, image.height] = model.get("size");
  el.style.maxWidth = `${model.get("size")[0]}px`;

  let latest = 0;
  async function showImage() {
    const turn = ++latest;
    const next = new Image();
    next.src = URL.createObjectURL(new Blob([model.get("jpeg")], { type: "image/jpeg" }));
    await next.decode(); // The old picture stays until the new one is ready.
    const stale = turn === latest ? image.src : next.src;
    if (turn === latest) image.src = next.src;
    URL.revokeObjectURL(stale);
  }
  function showStatus() {
    el.setAttribute("aria-busy", model.get("busy"));
    el.dataset.redraws = model.get("redraws");
    error.textContent = model.get("error");
  }
  model.on("change:jpeg", showImage);
  for (const name of ["busy", "error", "redraws"]) model.on(`change:${name}`, showStatus);
  showImage();
  showStatus();

  // Each region is an invisible box over axes that take clicks. While the kernel is busy the
  // widget library keeps only the newest value of a trait, so drags never pile up.
  for (const { left, bottom, width, height, drags } of model.get("regions")) {
    const region = el.appendChild(document.createElement("div"));
    region.className = drags ? "posegp-drag" : "posegp-click";
    const percent = (share) => `${100 * share}%`;
    Object.assign(region.style, {
      left: percent(left), bottom: percent(bottom), width: percent(width), height: percent(height),
    });
    const place = (event) => {
      const box = region.getBoundingClientRect();
      const clamp = (share) => Math.min(1, Math.max(0, share));
      return {
        region: [...el.querySelectorAll("div")].indexOf(region),
        across: clamp((event.clientX - box.left) / box.width),
        up: clamp((box.bottom - event.clientY) / box.height),
      };
    };
    const drag = (event) => {
      model.set("dragged", { ...place(event), time: event.timeStamp });
      model.save_changes();
    };
    region.onpointerdown = (event) => {
      if (event.button !== 0) return;
      event.preventDefault();
      if (!drags) return model.send(place(event)); // Every click counts, so each is a message.
      region.setPointerCapture(event.pointerId);
      drag(event);
    };
    region.onpointermove = (event) => region.hasPointerCapture(event.pointerId) && drags && drag(event);
  }
}

export default { render };
