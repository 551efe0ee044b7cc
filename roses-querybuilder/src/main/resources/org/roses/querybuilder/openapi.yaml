openapi: 3.1.0
info:
  title: ROSES
  version: "1"
  description: The management API. The manual's HTTP page describes the feed, event stream and WebSub hub endpoints.
servers: [{url: ..}]
security: [{token: []}]

paths:
  /api/statements:
    post:
      summary: Execute a script
      description: Responds when the statements are stored and in effect. After status 400, nothing has changed.
      requestBody: &textBody {$ref: "#/components/requestBodies/Text"}
      responses: &change {"200": {$ref: "#/components/responses/Change"}, default: &error {$ref: "#/components/responses/Errors"}}
  /api/script:
    get:
      summary: Export all sources, feeds and subscriptions as one script
      responses: {"200": {description: The original text of each statement., content: {text/plain: {}}}, default: *error}

  /api/feeds:
    get:
      summary: List the feeds, sorted by name
      parameters:
        - &limit {name: limit, in: query, schema: {type: integer, minimum: 1, maximum: 1000}, description: The maximum number of entries.}
        - &after {name: after, in: query, schema: &string {type: string}, description: The cursor in the previous page's `next` URL.}
        - {name: q, in: query, schema: *string, description: A substring of the name or title. Case is ignored.}
      responses:
        "200": {description: One page. The default limit is 100., content: {application/json: {schema: {$ref: "#/components/schemas/FeedPage"}}}}
        default: *error
  /api/feeds.opml:
    get:
      summary: Export the feeds as OPML. The URLs include the feed keys.
      responses: &opml {"200": {description: An OPML document., content: {text/x-opml: {}}}, default: *error}
  /api/feeds/{name}:
    parameters: &name [{name: name, in: path, required: true, schema: *string}]
    get:
      summary: Get a feed
      responses: &feed {"200": {description: The feed., content: {application/json: {schema: {$ref: "#/components/schemas/Feed"}}}}, default: *error}
    put:
      summary: Create or replace a feed from a `create feed` statement
      requestBody: *textBody
      responses: *change
    delete:
      summary: Drop a feed
      parameters: &cascade [{name: dependents, in: query, schema: {enum: [drop]}, description: Also drops the dependent feeds and subscriptions.}]
      responses: &drop {"200": {description: The dropped names., content: {application/json: {schema: {$ref: "#/components/schemas/DropResult"}}}}, default: *error}
  /api/feeds/{name}/key:
    parameters: *name
    post: {summary: Generate a new feed key and revoke the old key, responses: *feed}
  /api/feeds/{name}/dependents:
    parameters: *name
    get: &dependents
      summary: List the dependent feeds and subscriptions, direct dependents first
      parameters: [*limit]
      responses:
        "200": {description: The dependents. The default limit is 100., content: {application/json: {schema: {$ref: "#/components/schemas/Dependents"}}}}
        default: *error

  /api/sources:
    get:
      summary: List the sources, named sources first
      parameters:
        - *limit
        - *after
        - {name: q, in: query, schema: *string, description: "A substring of the name, title or host. Case is ignored."}
        - {name: state, in: query, schema: *string, description: A comma-separated list of states to select.}
        - {name: list, in: query, schema: *string, description: Selects the members of the OPML list with this name or id.}
        - {name: named, in: query, schema: *string, description: "If present, selects the sources that have a name."}
      responses:
        "200": {description: One page. The default limit is 100., content: {application/json: {schema: {$ref: "#/components/schemas/SourcePage"}}}}
        default: *error
    post:
      summary: Register a source by its URL
      description: >
        The URL is that of a feed, a web page that links to a feed, or an OPML list. The name is derived from its host.
        The source is polled immediately. If the poll fails, the source is dropped and the status is 422. If a named
        source already has this URL, that source is returned.
      requestBody: {required: true, content: {application/json: {schema: {$ref: "#/components/schemas/CreateSourceRequest"}}}}
      responses: &source {"200": {description: The source., content: {application/json: {schema: {$ref: "#/components/schemas/Source"}}}}, default: *error}
  /api/sources.opml:
    get: {summary: Export the sources as OPML, responses: *opml}
  /api/lists:
    post:
      summary: Save an OPML file under files/ in the data directory, and register it as a source
      parameters: [{name: name, in: query, schema: *string, description: The file name from which the source's name is derived.}]
      requestBody: {required: true, content: {text/x-opml: {}}}
      responses: *source
  /api/sources/{name}:
    description: For a source without a name, `name` is its id.
    parameters: *name
    get:
      summary: Get a source
      responses: {"200": {description: The source., content: {application/json: {schema: {$ref: "#/components/schemas/SourceDetails"}}}}, default: *error}
    delete: {summary: Drop a source, parameters: *cascade, responses: *drop}
  /api/sources/{name}/dependents:
    parameters: *name
    get: *dependents
  /api/sources/{name}/refresh:
    parameters: *name
    post:
      summary: Poll a source, or an OPML list and its members
      description: Responds when the results are served. The status is 200 even if the poll failed.
      responses: {"200": {description: The poll result., content: {application/json: {schema: {$ref: "#/components/schemas/SourceRefresh"}}}}, default: *error}
  /api/sources/{name}/activity:
    parameters: *name
    get:
      summary: Count a source's items on each of the last 30 days (UTC)
      responses: {"200": {description: "The counts, oldest day first.", content: {application/json: {schema: {$ref: "#/components/schemas/SourceActivity"}}}}, default: *error}

  /api/subscriptions:
    get:
      summary: List the subscriptions, sorted by name
      parameters:
        - *limit
        - *after
        - {name: feed, in: query, schema: *string, description: Selects the subscriptions to this feed.}
        - {name: state, in: query, explode: false, schema: {type: array, items: &subscriptionState {enum: [ok, failing, disabled, suspended]}}}
      responses:
        "200": {description: One page. The default limit is 100., content: {application/json: {schema: {$ref: "#/components/schemas/SubscriptionPage"}}}}
        default: *error
    post:
      summary: Subscribe to a feed
      requestBody: {required: true, content: {application/json: {schema: {$ref: "#/components/schemas/SubscribeRequest"}}}}
      responses: *change
  /api/subscriptions/{name}:
    parameters: *name
    get:
      summary: Get a subscription
      responses: {"200": &subscription {description: The subscription., content: {application/json: {schema: {$ref: "#/components/schemas/Subscription"}}}}, default: *error}
    delete: {summary: Drop a subscription and discard its pending deliveries, responses: *drop}
  /api/subscriptions/{name}/retry:
    parameters: *name
    post: {summary: Cancel the backoff delay after a failed delivery and enable a disabled subscription, responses: {"202": *subscription, default: *error}}
  /api/subscriptions/{name}/dead-letters:
    parameters: *name
    get:
      summary: List the items that the target rejected while it accepted later items
      parameters: [*limit, *after]
      responses:
        "200": {description: One page. The default limit is 100., content: {application/json: {schema: {$ref: "#/components/schemas/DeadLetterPage"}}}}
        default: *error
    delete: {summary: Discard all dead letters, responses: {"200": *subscription, default: *error}}
  /api/subscriptions/{name}/dead-letters/replay:
    parameters: *name
    post: {summary: Move all dead letters to the end of the outbox, responses: {"200": *subscription, default: *error}}
  /api/subscriptions/{name}/dead-letters/{id}:
    parameters: &deadLetter [{name: name, in: path, required: true, schema: *string}, {name: id, in: path, required: true, schema: *string}]
    delete: {summary: Discard one dead letter, responses: {"200": *subscription, "404": *error, default: *error}}
  /api/subscriptions/{name}/dead-letters/{id}/replay:
    parameters: *deadLetter
    post: {summary: Move one dead letter to the end of the outbox, responses: {"200": *subscription, "404": *error, default: *error}}
  /api/subscriptions/{name}/secret:
    parameters: *name
    post: {summary: Generate a new signing secret, responses: {"200": *subscription, default: *error}}

  /api/preview:
    post:
      summary: Evaluate a `create feed` statement against the stored items, without saving it
      parameters: [*limit, {name: item, in: query, schema: *string, description: The id of an item to explain.}]
      requestBody: *textBody
      responses: {"200": {description: The preview. The default limit is 20., content: {application/json: {schema: {$ref: "#/components/schemas/Preview"}}}}, default: *error}
  /api/plan:
    get:
      summary: Get the current plan, in the formats of `roses explain`
      parameters:
        - *limit
        - {name: feed, in: query, schema: *string, description: Restricts the plan to this feed.}
        - {name: format, in: query, schema: {enum: [json, text, dot], default: json}}
      responses:
        "200": {description: The plan. The default limit is 20., content: {text/plain: {}, application/json: {schema: {$ref: "#/components/schemas/Plan"}}}}
        default: *error

  /api/parse:
    post:
      summary: Convert a `create feed` statement to a form. Only the syntax is checked.
      requestBody: *textBody
      responses: {"200": {description: The form., content: &form {application/json: {schema: {$ref: "#/components/schemas/Form"}}}}, default: *error}
  /api/print:
    post:
      summary: Convert a form to a statement. Incomplete parts are omitted.
      requestBody: {required: true, content: *form}
      responses: {"200": {description: The statement., content: {application/json: {schema: {$ref: "#/components/schemas/PrintedStatement"}}}}, default: *error}
  /api/complete:
    post:
      summary: List the completions of an unfinished statement
      requestBody: *textBody
      responses: {"200": {description: The completions., content: {application/json: {schema: {$ref: "#/components/schemas/Completions"}}}}, default: *error}
  /api/keywords:
    get:
      summary: List the keywords of the language
      responses: {"200": {description: The keywords in lower case., content: {application/json: {schema: {$ref: "#/components/schemas/Keywords"}}}}, default: *error}
  /api/openapi.yaml:
    get: {summary: Get this document, responses: {"200": {description: The OpenAPI document., content: {application/yaml: {}}}, default: *error}}

components:
  securitySchemes:
    token: {type: http, scheme: bearer}
  requestBodies:
    Text: {required: true, description: Statement text in UTF-8., content: {text/plain: {schema: *string}}}
  responses:
    Errors: {description: The request failed., content: {application/json: {schema: {$ref: "#/components/schemas/Errors"}}}}
    Change: {description: The declared and dropped names., content: {application/json: {schema: {$ref: "#/components/schemas/CatalogChange"}}}}
  schemas:
    Errors:
      properties:
        errors:
          type: array
          items:
            description: Only an error in a script has `line` and `column`. Both start at 1.
            required: [message]
            properties: {line: &integer {type: integer}, column: *integer, message: *string}
    CatalogChange:
      properties:
        feeds: {type: array, items: {properties: {name: *string, url: *string, state: {enum: [filling, live]}}}}
        sources: &names {type: array, items: {properties: {name: *string}}}
        subscriptions: *names
        dropped: &strings {type: array, items: *string}
    DropResult:
      properties: {dropped: *strings}
    Dependents:
      properties:
        total: {type: integer, description: "The number of dependents, regardless of the limit."}
        inScripts: {type: integer, description: The number of dependents that are declared in script files.}
        items:
          type: array
          items:
            properties:
              name: *string
              kind: {enum: [feed, subscription]}
              target: &nullableString {type: [string, "null"]}
              script: &script {type: [string, "null"], description: "The script file with the declaration, or null if it was created through the API."}
              statement: *string

    FeedPage:
      properties:
        items: {type: array, items: {$ref: "#/components/schemas/Feed"}}
        next: &next {type: [string, "null"], description: "The URL of the next page, or null on the last page."}
    Feed:
      properties:
        name: *string
        title: *string
        public: &boolean {type: boolean}
        state: {enum: [filling, live, lagging, suspended], description: "`filling` until the backfill from stored items is complete; `lagging` while it is too costly for the shared plan and evaluates new items later; `suspended` while a name that it depends on is not declared."}
        error: {type: [string, "null"], description: Why the feed is suspended.}
        warning: {type: [string, "null"], description: What a public feed has withheld from enclosure URLs that it served.}
        url: {type: string, description: "The Atom URL, including the key of a private feed."}
        urls: {properties: {atom: *string, rss: *string, json: *string, html: *string}}
        script: *script
        statement: *string

    CreateSourceRequest:
      required: [address]
      properties: {address: *string}
    SourcePage:
      properties: {items: {type: array, items: {$ref: "#/components/schemas/Source"}}, next: *next}
    Source:
      properties:
        name: *nullableString
        id: *string
        location: {type: string, description: The host or file. The rest of a URL is omitted because it may be secret.}
        title: *nullableString
        state: {enum: [waiting, ok, resting, failing, gone], description: "`waiting` before the initial poll, `resting` while nothing uses the source."}
        kind: {enum: [feed, opml, search]}
        lists: {type: array, items: *string, description: The OPML lists that contain the source.}
        lastPoll: &time {type: [string, "null"], format: date-time}
        lastNewItem: *time
        nextPoll: *time
        itemsPerDay: &nullableNumber {type: [number, "null"]}
        gaps: {type: integer, description: The number of polls that had no item in common with the previous poll.}
        discovered: {type: boolean, description: Whether the feed URL was discovered on a web page.}
        pushed: {type: boolean, description: Whether a WebSub hub pushes the source's items.}
        movedTo: *nullableString
        error: *nullableString
        warning: *nullableString
    SourceDetails:
      description: "`script` and `statement` are absent if the source has no name."
      allOf:
        - $ref: "#/components/schemas/Source"
        - properties: {script: *script, statement: *string}
    SourceRefresh:
      allOf:
        - properties:
            outcome: {enum: [changed, unchanged, failed, postponed]}
            newItems: *integer
            editedItems: *integer
            members: {type: object, additionalProperties: *integer, description: The number of members per outcome. Present only for an OPML list.}
        - $ref: "#/components/schemas/Source"
    SourceActivity:
      properties: {days: {type: array, items: {properties: {day: {type: string, format: date}, items: *integer}}}}

    SubscribeRequest:
      required: [feed, channel, target]
      properties: {feed: *string, channel: &channel {enum: [file, mail, webhook]}, target: *string, every: {type: string, examples: [3 hours]}, format: {enum: [atom, rss, json]}}
    SubscriptionPage:
      properties: {items: {type: array, items: {$ref: "#/components/schemas/Subscription"}}, next: *next}
    Subscription:
      properties:
        name: *string
        feed: *string
        channel: *channel
        target: {type: string, description: "The file or mail address, or the host of a webhook."}
        state: *subscriptionState
        waiting: {type: integer, description: The number of items in the outbox.}
        deadLetters: {type: integer, description: The number of dead letters.}
        lastDelivery: *time
        nextAttempt: *time
        failures: {type: integer, description: The number of failed attempts since the last successful delivery.}
        error: *nullableString
        secret: {type: [string, "null"], description: The signing secret of a webhook.}
        script: *script
        statement: *string
    DeadLetterPage:
      properties: {items: {type: array, items: {$ref: "#/components/schemas/DeadLetter"}}, next: *next}
    DeadLetter:
      properties:
        id: {type: string, description: Identifies the dead letter in paths.}
        itemId: {type: string, description: The id of the item in feeds.}
        title: *nullableString
        link: *nullableString
        rejected: *time
        error: {type: string, description: The status and the start of the response.}

    Preview:
      properties:
        partial: {type: boolean, description: Whether evaluation stopped at the time limit.}
        unread: {type: array, items: *string, description: The sources that have never been read and contributed no items.}
        warnings: {type: array, items: *string, description: "Probable mistakes in the statement, such as `OR` inside a string."}
        steps:
          type: array
          items: {properties: {step: *integer, kind: {enum: [input, filter, union, window, join, distinct]}, text: *string, inputs: {type: array, items: *integer}, kept: *integer, dropped: *integer}}
        results: &decisions {type: array, items: {$ref: "#/components/schemas/ItemDecision"}}
        dropped: *decisions
        itemsPerDay: &number {type: number}
        seen: {type: object, additionalProperties: *strings, description: "The most frequent values in `results` and `dropped`, by field name."}
        item: {$ref: "#/components/schemas/ItemDecision", description: Present only if the request has the `item` parameter.}
    ItemDecision:
      description: Explains why an item is or is not a result.
      properties:
        id: *string
        title: *nullableString
        link: *nullableString
        published: *time
        source: *nullableString
        kept: *boolean
        reason: *string
        marked: {description: Excerpts split into substrings. The substrings at odd indexes are matched words., properties: {title: *strings, text: *strings, categories: *strings}}
        annotations: &annotations {type: array, items: {properties: {join: *string, id: *string, title: *nullableString, link: *nullableString}}}
        trace: {type: array, items: {properties: {step: *integer, kept: *boolean, words: *strings, matches: *annotations}}}

    Plan:
      description: A member whose name starts with `more` counts the entries that the limit omits from the preceding array.
      properties:
        summary:
          properties: {algorithm: *string, costModel: *string, feeds: *integer, sources: *integer, itemsPerDay: *number, unsharedCost: *number, flatCost: *number, estimatedCost: *number, observedCost: *nullableNumber, observedItems: *integer, rebuilds: *integer}
        streams:
          type: array
          items: {properties: {name: *string, branches: {type: array, items: {properties: {input: *string, predicate: *string}}}, moreBranches: *integer, operators: *strings, itemsPerDay: *nullableNumber}}
        moreStreams: *integer
        trees:
          type: array
          items: {properties: {input: *string, isSource: *boolean, itemsPerDay: *number, estimatedCost: *number, observedCost: *nullableNumber, note: *string, root: &filterNode {$ref: "#/components/schemas/FilterNode"}}}
        moreTrees: *integer
        operators:
          properties:
            unsharedCost: *number
            estimatedCost: *number
            windows:
              type: array
              items: {properties: {name: *string, extent: *string, feeds: *integer, itemsPerDay: *number, estimatedItems: *number, heldItems: *integer, estimatedCost: *number}}
            moreWindows: *integer
            probes:
              type: array
              items: {properties: {text: *string, window: *nullableString, method: *string, feeds: *strings, moreFeeds: *integer, itemsPerDay: *number, chance: *number, estimatedCost: *number, observedCost: *nullableNumber, observedItems: *integer, turnedAway: *integer}}
            moreProbes: *integer
        searches:
          type: array
          items:
            properties:
              source: *string
              needs: *integer
              unsharedCost: *number
              estimatedCost: *number
              requests: {type: array, items: {properties: {condition: *string, query: *string, fields: *string, estimatedItems: *number, cost: *number}}}
              moreRequests: *integer
              lookups: {type: array, items: {properties: {condition: *string, estimatedCost: *number, costOfPulling: *nullableNumber}}}
        costliestFeeds:
          description: The lagging feeds, then the others by their counted work since startup, as an estimate of CPU seconds.
          type: array
          items: {properties: {feed: *string, workSeconds: *number, lagging: *boolean}}
    FilterNode:
      properties: {test: *string, selectivity: *number, targets: *strings, moreTargets: *integer, children: {type: array, items: *filterNode}, moreChildren: *integer}

    Keywords:
      properties: {keywords: *strings}
    Completions:
      properties:
        typed: {type: string, description: The end of the request text that an option replaces.}
        options: {type: array, items: {properties: {text: *string, kind: *string}}}
    PrintedStatement:
      properties: {statement: *string}
    Form:
      description: A `create feed` statement as data. Omitted strings and arrays are empty.
      required: [where]
      properties:
        name: *string
        title: *string
        isPublic: *boolean
        replacing: {type: boolean, description: Whether the statement has `or replace`.}
        union: &union {type: array, items: {$ref: "#/components/schemas/Term"}}
        joins:
          type: array
          items:
            required: [window, condition]
            properties: {kind: {enum: [join, left, anti]}, window: {type: object, properties: &window {count: *string, unit: *string}}, union: *union, variable: *string, condition: &predicate {$ref: "#/components/schemas/Predicate"}, name: *string}
        where: *predicate
        distinct:
          type: [object, "null"]
          required: [field]
          properties: {field: {type: object, properties: &field {name: *string, path: *string, inWindow: *boolean}}, similar: *boolean, threshold: *string, window: {type: [object, "null"], properties: *window}}
    Term:
      required: [filter]
      properties: {kind: {enum: [name, location, group]}, text: *string, union: *union, filter: *predicate, variable: *string}
    Predicate:
      description: A condition on `field`. If `field` is null, it is a group of `parts`, and `operator` is `all`, `any`, `none` or a variable.
      properties:
        operator: *string
        parts: {type: array, items: *predicate}
        field: &nullableField {type: [object, "null"], properties: *field}
        values: {type: array, items: {properties: {kind: {enum: [text, empty, number, ago, field]}, text: *string, unit: *string, field: *nullableField}}}
        threshold: *string
