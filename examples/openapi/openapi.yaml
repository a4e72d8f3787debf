openapi: 3.1.0
info: { title: Tickets, version: '1' }
servers: [{ url: 'https://tickets.example' }]
security: [{ token: [] }]
paths:
  /tickets/{id}:
    parameters:
      - { name: id, in: path, required: true, schema: { type: integer } }
    get:
      operationId: getTicket
      summary: Look up a ticket.
      responses:
        '200':
          description: The ticket.
          content: { application/json: { schema: { $ref: '#/components/schemas/Ticket' } } }
    patch:
      operationId: updateTicket
      summary: Change a ticket.
      requestBody:
        required: true
        content: { application/json: { schema: { $ref: '#/components/schemas/Ticket' } } }
      responses:
        '200':
          description: The changed ticket.
          content: { application/json: { schema: { $ref: '#/components/schemas/Ticket' } } }
components:
  securitySchemes:
    token: { type: http, scheme: bearer }
  schemas:
    Ticket:
      type: object
      properties:
        id: { type: integer, readOnly: true }
        status: { type: string, enum: [open, closed] }
        assignee: { type: [string, 'null'] }
        views: { type: integer, readOnly: true }
