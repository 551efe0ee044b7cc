// A diagram of the filter trees, with inputs on the left and feeds on the right. d3 provides the layout and zooming.

import { useEffect, useMemo, useRef } from "preact/hooks";
import { formatApproximate, formatInteger, formatRate } from "../format.js";
import { html } from "../ui/html.js";

/** @import {Children} from "../ui/html.js" */
/** @import {PlanNode, PlanTree} from "../types.js" */

/** @typedef {{kind: string, text: string, note: string, isHighlighted: boolean, children: DiagramNode[]}} DiagramNode */

const NODE_WIDTH = 280;
const NODE_HEIGHT = 42;
const COLUMN_WIDTH = NODE_WIDTH + 36;
const ROW_HEIGHT = NODE_HEIGHT + 10;
const MAX_LABEL_LENGTH = 42;

/** @param {number} count @param {string} noun @returns {DiagramNode[]} */
const createOverflowNodes = (count, noun) => (count > 0 ? [{ kind: "more", text: `${formatInteger(count)} more ${noun}`, note: "", isHighlighted: false, children: [] }] : []);

/**
 * Returns the children of `node`. Those of `highlightedNode` come first, even if the truncated `node` omits them.
 * @param {PlanNode | undefined} node @param {PlanNode | undefined} highlightedNode @param {number} itemsPerDay @returns {DiagramNode[]}
 */
function createChildNodes(node, highlightedNode, itemsPerDay) {
  const baseNode = node ?? /** @type {PlanNode} */ (highlightedNode);
  const targets = [...new Set([...(highlightedNode?.targets ?? []), ...baseNode.targets])];
  const conditions = [...new Set([...(highlightedNode?.children ?? []), ...baseNode.children].map((child) => child.test))];
  const findChild = (/** @type {PlanNode | undefined} */ parent, /** @type {string} */ condition) => parent?.children.find((child) => child.test === condition);
  return [
    ...conditions.map((condition) => {
      const [highlightedChild, planChild] = [findChild(highlightedNode, condition), findChild(node, condition)];
      const selectivity = /** @type {PlanNode} */ (planChild ?? highlightedChild).selectivity;
      const note = `${formatApproximate(100 * selectivity)}% · ${formatRate(selectivity * itemsPerDay)}`;
      return { kind: "condition", text: condition, note, isHighlighted: Boolean(highlightedChild), children: createChildNodes(planChild, highlightedChild, itemsPerDay) };
    }),
    ...createOverflowNodes(baseNode.moreChildren + baseNode.children.length - conditions.length, "conditions"),
    ...targets.map((text) => ({ kind: "target", text, note: "", isHighlighted: Boolean(highlightedNode?.targets.includes(text)), children: [] })),
    ...createOverflowNodes(baseNode.moreTargets + baseNode.targets.length - targets.length, "feeds"),
  ];
}

/**
 * Merges the highlighted trees into `trees`. An input may have several trees, which are distinguished by their first conditions.
 * @param {PlanTree[]} trees @param {PlanTree[]} highlightedTrees @param {number} omittedTreeCount @returns {DiagramNode}
 */
function createRootNode(trees, highlightedTrees, omittedTreeCount) {
  const unpairedTrees = new Set(trees);
  const getLabels = (/** @type {PlanNode} */ node) => [...node.targets, ...node.children.map((child) => child.test)];
  const pairs = highlightedTrees.map((highlightedTree) => {
    const sameInputTrees = [...unpairedTrees].filter((tree) => tree.input === highlightedTree.input);
    const tree = sameInputTrees.find((candidate) => getLabels(candidate.root).some((label) => getLabels(highlightedTree.root).includes(label))) ?? (sameInputTrees.length === 1 ? sameInputTrees[0] : undefined);
    unpairedTrees.delete(/** @type {PlanTree} */ (tree));
    return [tree, highlightedTree];
  });
  const inputNodes = [...pairs, ...[...unpairedTrees].map((tree) => [tree, undefined])].map(([tree, highlightedTree]) => {
    const { input, itemsPerDay } = /** @type {PlanTree} */ (tree ?? highlightedTree);
    return { kind: "input", text: input, note: formatRate(itemsPerDay), isHighlighted: Boolean(highlightedTree), children: createChildNodes(tree?.root, highlightedTree?.root, itemsPerDay) };
  });
  return { kind: "", text: "", note: "", isHighlighted: false, children: [...inputNodes, ...createOverflowNodes(omittedTreeCount + trees.length - inputNodes.length, "inputs")] };
}

/** @param {{node: d3.HierarchyPointNode<DiagramNode>}} props */
function NodeShape({ node: { x, y, data, parent } }) {
  const label = data.text.replace(/^\(([^()]*)\)$/, "$1");
  const text = label.length > MAX_LABEL_LENGTH ? `${label.slice(0, MAX_LABEL_LENGTH - 1)}…` : label;
  return html`
    <g class="node ${data.kind} ${data.isHighlighted ? "highlighted" : ""}">
      ${parent?.parent && html`<path d=${d3.linkHorizontal()({ source: [parent.y + NODE_WIDTH, parent.x], target: [y, x] })} />`}
      <g transform="translate(${y} ${x})">
        <title>${data.text}</title>
        <rect y=${-NODE_HEIGHT / 2} width=${NODE_WIDTH} height=${NODE_HEIGHT} rx=${data.kind === "target" ? NODE_HEIGHT / 2 : 8} />
        <text x=${data.kind === "target" ? 16 : 10} y=${data.note ? -3 : 4}>${text}</text>
        <text x="10" y="13" class="statistics">${data.note}</text>
      </g>
    </g>
  `;
}

/** @param {{trees: PlanTree[], moreTrees: number, highlightedTrees?: PlanTree[], children: Children}} props */
export function PlanDiagram({ trees, moreTrees, highlightedTrees, children }) {
  const svg = useRef(/** @type {SVGSVGElement | null} */ (null));
  const nodes = useMemo(() => {
    const layout = /** @type {d3.TreeLayout<DiagramNode>} */ (d3.tree()).nodeSize([ROW_HEIGHT, COLUMN_WIDTH]).separation((first, second) => (first.parent === second.parent ? 1 : 1.15));
    return layout(d3.hierarchy(createRootNode(trees, highlightedTrees ?? [], moreTrees))).descendants().slice(1);
  }, [trees, highlightedTrees]);
  const zoom = useMemo(() => {
    const zoomBehavior = /** @type {d3.ZoomBehavior<SVGSVGElement, unknown>} */ (d3.zoom()).scaleExtent([0.02, 3]);
    return zoomBehavior.on("zoom", ({ transform }) => svg.current?.firstElementChild?.setAttribute("transform", transform));
  }, []);
  const selectSvg = () => d3.select(/** @type {SVGSVGElement} */ (svg.current));

  /** Zooms to `targetNodes`, or to as many of the first ones as fit at `minScale`. @param {typeof nodes} targetNodes @param {number} minScale */
  function fitToView(targetNodes, minScale) {
    const { width, height } = /** @type {SVGSVGElement} */ (svg.current).getBoundingClientRect();
    const [top = 0, bottom = 0] = d3.extent(targetNodes, (node) => node.x);
    const [contentWidth, contentHeight] = [(d3.max(targetNodes, (node) => node.y) ?? 0) - COLUMN_WIDTH + NODE_WIDTH + 32, bottom - top + ROW_HEIGHT + 24];
    const scale = Math.max(minScale, Math.min(1, width / contentWidth, height / contentHeight));
    const focusY = contentHeight * scale > height ? targetNodes[0].x : (top + bottom) / 2;
    const centerY = Math.max(focusY, contentHeight * scale > height ? top - ROW_HEIGHT + height / 2 / scale : focusY);
    selectSvg().call(zoom.transform, d3.zoomIdentity.translate(Math.max(0, (width - contentWidth * scale) / 2), height / 2).scale(scale).translate(16 - COLUMN_WIDTH, -centerY));
  }
  useEffect(() => {
    selectSvg().call(zoom);
    const highlightedNodes = nodes.filter((node) => node.data.isHighlighted);
    fitToView(highlightedNodes.length > 0 ? highlightedNodes : nodes, innerWidth < 3 * COLUMN_WIDTH ? 0.6 : 0.9);
  }, [nodes]);

  const handleKeyDown = (/** @type {KeyboardEvent} */ event) => {
    const direction = { ArrowLeft: [1, 0], ArrowRight: [-1, 0], ArrowUp: [0, 1], ArrowDown: [0, -1] }[event.key];
    if (direction) {
      event.preventDefault();
      selectSvg().call(zoom.translateBy, direction[0] * ROW_HEIGHT * 2, direction[1] * ROW_HEIGHT * 2);
    }
  };
  return html`
    <section class="card diagram">
      <div class="toolbar">
        ${children}
        <div class="actions">
          <button aria-label="Zoom out" onClick=${() => selectSvg().call(zoom.scaleBy, 1 / 1.3)}>−</button>
          <button aria-label="Zoom in" onClick=${() => selectSvg().call(zoom.scaleBy, 1.3)}>+</button>
          <button onClick=${() => fitToView(nodes, 0)}>Show all</button>
        </div>
      </div>
      <svg ref=${svg} class=${highlightedTrees ? "has-highlight" : undefined} tabindex="0" role="group" aria-label="Filter trees. Use the arrow keys to pan." onKeyDown=${handleKeyDown}>
        <g>${nodes.map((node) => html`<${NodeShape} node=${node} />`)}</g>
      </svg>
    </section>
  `;
}
