// Draws the nodes and edges that pyvis prepared. Names arrive as data and are only ever drawn as text.
export default function (component) {
  const draw = () => drawNetwork(component);
  if (window.vis) draw();
  else addEventListener("vis-loaded", draw, { once: true });
  return () => {
    removeEventListener("vis-loaded", draw);
    const canvas = component.parentElement.querySelector(".canvas");
    canvas?.network?.destroy();
    if (canvas) canvas.network = null;
  };
}

function drawNetwork({ data, parentElement, setTriggerValue }) {
  const canvas = parentElement.querySelector(".canvas");
  const style = getComputedStyle(canvas);
  const font = { color: style.color, strokeColor: style.getPropertyValue("--st-background-color"), strokeWidth: 4 };
  canvas.style.height = `${data.height}px`;
  canvas.network?.destroy();

  const edges = new vis.DataSet(data.edges);
  const network = new vis.Network(
    canvas,
    { nodes: data.nodes, edges },
    {
      physics: false,
      layout: { improvedLayout: false },
      nodes: { font: { ...font, size: 12, vadjust: -5 }, borderWidth: 1, borderWidthSelected: 4 },
      edges: { smooth: false, font: { ...font, size: 13 } },
      interaction: { hover: true, tooltipDelay: 100, zoomView: false, dragView: false, selectConnectedEdges: false },
    },
  );
  canvas.network = network;
  // Positions are shares of the canvas, so that labels keep their size at any width.
  const place = () => {
    for (const node of data.nodes) {
      network.moveNode(node.id, (node.x - 0.5) * canvas.clientWidth, (node.y - 0.5) * data.height);
    }
    network.moveTo({ position: { x: 0, y: 0 }, scale: 1 });
  };
  network.on("resize", place);
  network.once("afterDrawing", () => {
    place();
    canvas.dataset.drawn = data.nodes.length;
  });

  let marked = data.marked;
  if (marked !== null) network.selectNodes([marked]);
  network.on("click", (click) => {
    const node = click.nodes[0] ?? (click.edges.length ? edges.get(click.edges[0]).candidate : undefined);
    if (data.clickable && node !== undefined) {
      setTriggerValue("clicked", { node, again: node === marked });
      marked = node;
    }
  });
  canvas.setAttribute("aria-label", data.description);
}
