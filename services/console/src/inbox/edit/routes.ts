// The proposer checks and makes an edit, and may be another process. These two routes only translate for the inbox's
// script: from a form's fields to arguments, and from the proposer's preview to HTML. They record nothing.
import { ERASED, fail, invalidRequest, ok, type Proposal, type Refusal } from '@countersign/core';
import { editPreviewSchema, json, routeOf, type Route } from '@countersign/http';
import { findVisible } from '@countersign/identity';
import * as z from 'zod';
import type { ConsoleContext } from '../../context.ts';
import { lengthWhenShown, MAX_PAGE_LENGTH } from '../parts/size.ts';
import { editedArguments } from './fields.ts';
import { showPreview } from './preview.ts';

const route = routeOf<ConsoleContext>();

const ACTION_REMOVED: Refusal = {
  code: 'not_editable',
  message: 'This action has been removed from the configuration.',
};

const TOO_LARGE_TO_SHOW: Refusal = {
  code: 'too_large',
  message: 'This edit is too large to show here. Make it on the command line, with countersign revise.',
};

export const EDIT_ROUTES: readonly Route<ConsoleContext>[] = [
  route({
    name: 'readEditForm',
    method: 'POST',
    path: '/inbox/proposals/{id}/edit/arguments',
    summary: 'Give the arguments that the touched fields of an edit stand for',
    access: 'staff',
    body: z.strictObject({ typed: z.record(z.string(), z.string()) }),
    reply: z.object({ args: json }),
    async handle(context, { principal, configuration, id, body }) {
      const found = await findVisible(context, principal, id);
      if (!found.ok) return found;
      const { details, facts } = found.value.proposal;
      const schema = configuration.actions.get(facts.action ?? '')?.argumentSchema;
      if (!details || !schema) return fail(details ? ACTION_REMOVED : ERASED);
      const edited = editedArguments(schema, details.review.args, body.typed);
      if (edited.ok) return ok({ body: { args: edited.value } });
      const fields = edited.reason;
      return fail({ ...invalidRequest(fields.map(({ message }) => message).join(' ')), fields });
    },
  }),
  route({
    name: 'showEditPreview',
    method: 'POST',
    path: '/inbox/proposals/{id}/edit/preview',
    summary: "Give the HTML for an edit's preview",
    access: 'staff',
    body: editPreviewSchema,
    reply: z.object({ html: z.string() }),
    handle(_, { body }) {
      const isTooLarge =
        lengthWhenShown({ details: { review: body } } as unknown as Proposal) > MAX_PAGE_LENGTH;
      return Promise.resolve(
        isTooLarge ? fail(TOO_LARGE_TO_SHOW) : ok({ body: { html: showPreview(body).html } }),
      );
    },
  }),
];
