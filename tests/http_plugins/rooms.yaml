openapi: 3.1.0
info:
  title: Meeting rooms
  version: 2.1.0
servers:
  - url: https://{region}.rooms.example/v2
    variables:
      region: { default: eu }
paths:
  /rooms:
    get:
      operationId: listRooms
      summary: List rooms
      tags: [rooms]
      parameters:
        - { name: country, in: query, schema: { type: string, enum: [NO, SE] } }
        - { name: limit, in: query, schema: { type: integer, default: 20, maximum: 100 } }
        - { name: floors, in: query, explode: false, schema: { type: array, items: { type: integer } } }
        - { name: near, in: query, style: deepObject, schema: { type: object } }
        - { name: "page[after]", in: query, schema: { type: string } }
        - { name: X-Api-Key, in: header, required: true, schema: { type: string } }
      responses:
        200:
          description: The rooms.
          content:
            application/json:
              schema: { type: array, items: { $ref: "#/components/schemas/Room" } }
  /rooms/{name}:
    parameters:
      - $ref: "#/components/parameters/Name"
    put:
      operationId: rooms/replace
      description: Replaces a room, such as the café.
      tags: [rooms]
      requestBody:
        content:
          application/xml: {}
          application/json:
            schema: { $ref: "#/components/schemas/Room" }
    head: {}
  /rooms/{name}/plan:
    post:
      operationId: uploadPlan
      requestBody:
        content:
          multipart/form-data:
            schema:
              properties:
                plan: { contentMediaType: image/png }
                scale: { type: number }
  /labels:
    post:
      requestBody:
        required: true
        content:
          application/json:
            schema: { type: array, items: { type: string } }
components:
  securitySchemes:
    key: { type: apiKey, in: header, name: X-Api-Key }
  parameters:
    Name: { name: name, in: path, required: true, description: The room's name., schema: { type: string } }
  schemas:
    Room:
      allOf:
        - required: [id, name]
        - properties:
            id: { type: integer, readOnly: true }
            name: { type: string }
            note: { type: [string, "null"] }
