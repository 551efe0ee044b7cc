// The API response members that this application uses. openapi.yaml has the complete schemas.

/** @typedef {{line?: number, column?: number, message: string}} Diagnostic */
/** @template T @typedef {{items: T[], next: string | null}} Page */

/**
 * @typedef {{name: string, title: string, public: boolean, state: string, error: string | null, script: string | null, statement: string,
 *   warning: string | null, urls: {atom: string, rss: string, json: string, html: string}}} Feed
 * @typedef {{name: string | null, id: string, kind: string, title: string | null, location: string, state: string, lists: string[],
 *   lastPoll: string | null, lastNewItem: string | null, nextPoll: string | null, itemsPerDay: number | null, gaps: number,
 *   discovered: boolean, pushed: boolean, movedTo: string | null, error: string | null, warning: string | null,
 *   script?: string | null, statement?: string}} Source
 * @typedef {{name: string, channel: string, target: string, state: string, waiting: number, lastDelivery: string | null,
 *   deadLetters: number, nextAttempt: string | null, error: string | null, secret: string | null, script: string | null}} Subscription
 */

/**
 * @typedef {{name: string, path: string, inWindow: boolean}} Field
 * @typedef {{kind: string, text: string, unit: string, field: Field | null}} Value
 * @typedef {{operator: string, parts: Condition[], field: Field | null, values: Value[], threshold: string}} Condition
 * @typedef {{kind: string, text: string, union: UnionTerm[], filter: Condition, variable: string}} UnionTerm
 * @typedef {{count: string, unit: string}} Quantity
 * @typedef {{kind: string, window: Quantity, union: UnionTerm[], variable: string, condition: Condition, name: string}} Join
 * @typedef {{field: Field, similar: boolean, threshold: string, window: Quantity | null}} Distinct
 * @typedef {{name: string, title: string, isPublic: boolean, replacing: boolean, union: UnionTerm[], joins: Join[], where: Condition,
 *   distinct: Distinct | null}} FeedForm
 */

/**
 * @typedef {{id: string, title: string | null, link: string | null}} Annotation
 * @typedef {{step: number, kind: string, text: string, kept: number, dropped: number}} Step
 * @typedef {{id: string, link: string | null, published: string | null, source: string | null, kept: boolean, reason: string,
 *   annotations: Annotation[], marked: {title: string[], text: string[], categories: string[]}}} ItemTrace
 * @typedef {{partial: boolean, unread: string[], steps: Step[], results: ItemTrace[], dropped: ItemTrace[], itemsPerDay: number,
 *   seen: Record<string, string[]>, warnings: string[]}} Preview
 */

/**
 * @typedef {{test: string, selectivity: number, targets: string[], moreTargets: number, children: PlanNode[], moreChildren: number}} PlanNode
 * @typedef {{input: string, itemsPerDay: number, root: PlanNode}} PlanTree
 * @typedef {{text: string, method: string, feeds: string[], moreFeeds: number, itemsPerDay: number, chance: number}} Probe
 * @typedef {{source: string, unsharedCost: number, estimatedCost: number, moreRequests: number,
 *   requests: {condition: string, estimatedItems: number, cost: number}[], lookups: {condition: string}[]}} Search
 * @typedef {{summary: {feeds: number, sources: number, itemsPerDay: number, unsharedCost: number, estimatedCost: number},
 *   trees: PlanTree[], moreTrees: number, operators: {probes: Probe[], moreProbes: number}, searches: Search[]}} Plan
 */

export {};
