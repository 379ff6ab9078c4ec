// The theme searches in a worker, which a browser will not start from a folder. There, a hidden frame runs the worker's script.
"use strict";

if (location.protocol === "file:") {
  window.Worker = function (script) {
    const { port1: page, port2: worker } = new MessageChannel();
    const frame = Object.assign(document.createElement("iframe"), { hidden: true, srcdoc: `<script src="${script}"></script>` });
    // The port holds the page's messages until the script is there to hear them.
    frame.addEventListener("load", () => {
      frame.contentWindow.postMessage = (data) => worker.postMessage(data);
      worker.onmessage = ({ data }) => frame.contentWindow.dispatchEvent(new MessageEvent("message", { data }));
    });
    document.body.append(frame);
    return Object.assign(page, { terminate: () => frame.remove() });
  };
}
