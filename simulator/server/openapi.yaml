openapi: 3.0.3
info:
  title: dejahook control API
  version: "1"
  description: >-
    Drives the fake vendor of `dejahook serve`. Bodies are JSON of up to 4 MiB.
    A request with an Origin header is refused, so no web page can use it.
servers: [{url: /_dejahook}]
security: [{}, {token: []}]
paths:
  /events:
    post:
      summary: Make events happen, and deliver them to each enabled endpoint that subscribes
      description: The call waits while a queue is full and moving. If the queue is stuck, deliveries are dropped and counted.
      parameters: [{name: type, in: query, schema: {type: string}, description: The type of a full body that does not name its own}]
      requestBody:
        content:
          application/json:
            schema:
              anyOf:
                - type: object
                  additionalProperties: false
                  properties:
                    type: {type: string, description: The default is the vendor's money event}
                    count: {type: integer, minimum: 1, maximum: 1000000, default: 1}
                    set: {type: object, description: "Fixed variables, such as object, account and amount", additionalProperties: true}
                    body: {description: "A body to send, as JSON or as a string. Placeholders such as {{object}} are filled in"}
                - {description: "A full body of the vendor's, sent byte for byte"}
      responses: {"202": {$ref: "#/components/responses/Emitted"}, default: {$ref: "#/components/responses/Error"}}
  /endpoints:
    get:
      summary: List the endpoints
      responses:
        "200":
          description: The endpoints
          content: {application/json: {schema: {type: array, items: {$ref: "#/components/schemas/Endpoint"}}}}
    post:
      summary: Add an endpoint. The secret defaults to the one that serve was given
      requestBody: {$ref: "#/components/requestBodies/Endpoint"}
      responses: {"201": {$ref: "#/components/responses/Endpoint"}, default: {$ref: "#/components/responses/Error"}}
  /endpoints/{id}:
    parameters: [{$ref: "#/components/parameters/id"}]
    patch:
      summary: Change an endpoint. A new secret starts a rotation, by the vendor's rules
      requestBody: {$ref: "#/components/requestBodies/Endpoint"}
      responses: {"200": {$ref: "#/components/responses/Endpoint"}, default: {$ref: "#/components/responses/Error"}}
  /endpoints/{id}/enable:
    parameters: [{$ref: "#/components/parameters/id"}]
    post:
      summary: Enable an endpoint and reset its counter. What it missed is not sent
      responses: {"200": {$ref: "#/components/responses/Endpoint"}, default: {$ref: "#/components/responses/Error"}}
  /deliveries:
    get:
      summary: The last 10,000 deliveries with their attempts, oldest first, and the disable notices
      parameters:
        - {name: event, in: query, schema: {type: string}}
        - {name: object, in: query, schema: {type: string}}
        - {name: endpoint, in: query, schema: {type: string}}
        - {name: status, in: query, schema: {type: string}}
      responses:
        "200":
          description: The log
          content:
            application/json:
              schema:
                type: object
                required: [deliveries, notices, dropped]
                properties:
                  deliveries: {type: array, items: {$ref: "#/components/schemas/Delivery"}}
                  notices:
                    type: array
                    items: {type: object, properties: {endpoint: {type: string}, at: {type: string, format: date-time}, reason: {type: string}}}
                  dropped: {$ref: "#/components/schemas/Dropped"}
  /deliveries/{id}/redeliver:
    parameters: [{$ref: "#/components/parameters/id"}]
    post:
      summary: Deliver an event again under its original id. The id is a delivery's or an event's
      responses:
        "202": {description: The new delivery, content: {application/json: {schema: {$ref: "#/components/schemas/Delivery"}}}}
        default: {$ref: "#/components/responses/Error"}
  /transactions/{id}/void:
    parameters: [{$ref: "#/components/parameters/id"}]
    post:
      summary: Make a transaction vanish from the vendor's API, with no event
      responses:
        "200": {description: The transaction's event, content: {application/json: {schema: {$ref: "#/components/schemas/Event"}}}}
        default: {$ref: "#/components/responses/Error"}
  /transactions/{id}/refund:
    parameters: [{$ref: "#/components/parameters/id"}]
    post:
      summary: Send a refund that names the transaction
      requestBody:
        content: {application/json: {schema: {type: object, properties: {amount: {type: string, description: The default is all of it}}}}}
      responses: {"202": {$ref: "#/components/responses/Emitted"}, default: {$ref: "#/components/responses/Error"}}
  /faults:
    put:
      summary: Set the faults for later events. Those left out are off
      requestBody: {content: {application/json: {schema: {$ref: "#/components/schemas/Faults"}}}}
      responses:
        "200": {description: The faults, content: {application/json: {schema: {$ref: "#/components/schemas/Faults"}}}}
        default: {$ref: "#/components/responses/Error"}
  /access:
    patch:
      summary: Change the terms of the vendor's API
      requestBody: {content: {application/json: {schema: {$ref: "#/components/schemas/Access"}}}}
      responses:
        "200": {description: The terms, content: {application/json: {schema: {$ref: "#/components/schemas/Access"}}}}
        default: {$ref: "#/components/responses/Error"}
  /clock:
    post:
      summary: Move schedules, the age of failures and expiry dates. Signatures keep real time
      requestBody:
        content: {application/json: {schema: {type: object, required: [advance], properties: {advance: {type: string, example: 72h}}}}}
      responses: {"200": {$ref: "#/components/responses/Status"}, default: {$ref: "#/components/responses/Error"}}
  /status:
    get:
      summary: The vendor's clock and totals. All is sent once deliveries.pending is 0
      responses: {"200": {$ref: "#/components/responses/Status"}}
  /openapi.yaml:
    get:
      summary: This description
      responses: {"200": {description: OpenAPI 3.0}}
components:
  securitySchemes:
    token: {type: http, scheme: bearer, description: Needed where serve was given --token}
  parameters:
    id: {name: id, in: path, required: true, schema: {type: string}}
  requestBodies:
    Endpoint:
      content:
        application/json:
          schema:
            type: object
            properties:
              url: {type: string}
              secret: {type: string}
              events: {type: array, items: {type: string}, description: The types to subscribe to. An empty list means all}
              enabled: {type: boolean}
  responses:
    Error:
      description: What is wrong
      content: {application/json: {schema: {type: object, required: [error], properties: {error: {type: string}}}}}
    Endpoint:
      description: The endpoint
      content: {application/json: {schema: {$ref: "#/components/schemas/Endpoint"}}}
    Emitted:
      description: The first 1,000 events, and what became of the deliveries of all
      content:
        application/json:
          schema:
            type: object
            required: [count, events, deliveries]
            properties:
              count: {type: integer}
              events: {type: array, items: {$ref: "#/components/schemas/Event"}}
              deliveries: {type: object, properties: {queued: {type: integer}, not_sent: {type: integer}, dropped: {type: integer}}}
    Status:
      description: The vendor's state
      content:
        application/json:
          schema:
            type: object
            required: [provider, now, events, deliveries, dropped, faults]
            properties:
              provider: {type: string}
              now: {type: string, format: date-time}
              events: {type: integer}
              deliveries:
                type: object
                properties: {pending: {type: integer}, delivered: {type: integer}, failed: {type: integer}, not_sent: {type: integer}, dropped: {type: integer}}
              dropped: {$ref: "#/components/schemas/Dropped"}
              faults: {$ref: "#/components/schemas/Faults"}
  schemas:
    Event:
      type: object
      required: [id, type, object, account]
      properties: {id: {type: string}, type: {type: string}, object: {type: string}, account: {type: string}}
    Endpoint:
      type: object
      required: [id, url, enabled, failures, events]
      properties:
        id: {type: string}
        url: {type: string, description: Without its credentials and query}
        enabled: {type: boolean}
        failures: {type: integer, description: Failed deliveries in a row}
        events: {type: array, items: {type: string}}
    Delivery:
      type: object
      required: [id, endpoint, event, type, object, status, attempts]
      properties:
        id: {type: string}
        endpoint: {type: string}
        event: {type: string}
        type: {type: string}
        object: {type: string}
        status: {type: string, enum: [pending, delivered, failed, not-sent, dropped]}
        attempts:
          type: array
          items:
            type: object
            required: [number, at, ms, outcome]
            properties:
              number: {type: integer}
              at: {type: string, format: date-time}
              ms: {type: integer}
              outcome: {type: string, enum: [acknowledged, refused, timed-out, unreachable, broken, sabotaged]}
              status: {type: integer}
              answer: {type: string, description: Its first 200 bytes}
              error: {type: string}
    Dropped:
      type: object
      description: What was let go to keep memory bounded
      properties: {log_entries: {type: integer}, notices: {type: integer}, deliveries: {type: integer}, objects: {type: integer}}
    Share:
      description: The share of deliveries that get a fault
      oneOf: [{type: number, minimum: 0, maximum: 1}, {type: boolean}]
    Faults:
      type: object
      properties:
        duplicates: {$ref: "#/components/schemas/Share"}
        reordering: {$ref: "#/components/schemas/Share"}
        lost_answers: {$ref: "#/components/schemas/Share"}
    Access:
      type: object
      properties:
        expires_at: {type: string, format: date-time, description: After it the pull API answers 403 and no webhook is sent}
        allow: {type: array, items: {type: string, example: 127.0.0.1/32}, description: The networks that may call. An empty list means all}
        rate: {type: integer, description: "Requests a second for the list, with bursts of twice as many. 0 is no limit"}
