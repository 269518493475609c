// The providers' own verifiers. Each takes { body, headers, secret, url }, with the body as text
// and the header names in lower case, and returns something truthy if it accepts the request.
import '@shopify/shopify-api/adapters/web-api';

import { Signature as HubSpot } from '@hubspot/api-client';
import { validateSignature } from '@line/bot-sdk';
import { LinearWebhookClient } from '@linear/sdk/webhooks';
import { verifyWebhookSignature } from '@notionhq/client';
import * as octokit from '@octokit/webhooks-methods';
import { Paddle } from '@paddle/paddle-node-sdk';
import { EventWebhook } from '@sendgrid/eventwebhook';
import { ApiVersion, LogSeverity, shopifyApi } from '@shopify/shopify-api';
import { isValidSlackRequest } from '@slack/bolt';
import { verifyKey } from 'discord-interactions';
import { WebhooksHelper } from 'square';
import { Webhook } from 'standardwebhooks';
import Stripe from 'stripe';
import twilio from 'twilio';

import { formFields } from './providers.js';

const standard = ({ body, headers, secret }) => new Webhook(secret).verify(body, headers);
const discord = ({ body, headers, secret }) =>
  verifyKey(body, headers['x-signature-ed25519'], headers['x-signature-timestamp'], secret);

// Paddle's and Linear's allow a request only seconds of age, which a busy machine may exceed.
async function asOf(moment, work) {
  const RealDate = Date;
  globalThis.Date = class extends RealDate {
    constructor(...args) {
      super(...(args.length ? args : [moment]));
    }
    static now = () => moment;
  };
  try {
    return await work();
  } finally {
    globalThis.Date = RealDate;
  }
}

export const OFFICIAL = {
  discord,
  'discord-events': discord,
  github: ({ body, headers, secret }) =>
    octokit.verify(secret, body, headers['x-hub-signature-256']),
  gitlab: standard,
  hubspot: ({ body, headers, secret, url }) =>
    HubSpot.isValid({
      signatureVersion: 'v3',
      signature: headers['x-hubspot-signature-v3'],
      timestamp: Number(headers['x-hubspot-request-timestamp']),
      clientSecret: secret,
      requestBody: body,
      url,
    }),
  line: ({ body, headers, secret }) => validateSignature(body, secret, headers['x-line-signature']),
  linear: ({ body, headers, secret }) =>
    asOf(JSON.parse(body).webhookTimestamp, () =>
      new LinearWebhookClient(secret).verify(Buffer.from(body), headers['linear-signature']),
    ),
  notion: ({ body, headers, secret }) =>
    verifyWebhookSignature({
      body,
      signature: headers['x-notion-signature'],
      verificationToken: secret,
    }),
  paddle: ({ body, headers, secret }) =>
    asOf(/ts=(\d+)/.exec(headers['paddle-signature'])[1] * 1000, () =>
      new Paddle('unused').webhooks.isSignatureValid(body, secret, headers['paddle-signature']),
    ),
  sendgrid: ({ body, headers, secret }) => {
    const webhook = new EventWebhook();
    return webhook.verifySignature(
      webhook.convertPublicKeyToECDSA(secret),
      body,
      headers['x-twilio-email-event-webhook-signature'],
      headers['x-twilio-email-event-webhook-timestamp'],
    );
  },
  shopify: async ({ body, headers, secret, url }) => {
    const { webhooks } = shopifyApi({
      apiKey: 'unused',
      apiSecretKey: secret,
      apiVersion: Object.values(ApiVersion)[0],
      hostName: 'hooks.example.com',
      isEmbeddedApp: false,
      logger: { level: LogSeverity.Error },
    });
    const rawRequest = new Request(url, { method: 'POST', headers });
    return (await webhooks.validate({ rawBody: body, rawRequest })).valid;
  },
  slack: ({ body, headers, secret }) =>
    isValidSlackRequest({
      signingSecret: secret,
      body,
      headers: {
        'x-slack-signature': headers['x-slack-signature'],
        'x-slack-request-timestamp': Number(headers['x-slack-request-timestamp']),
      },
    }),
  square: ({ body, headers, secret, url }) =>
    WebhooksHelper.verifySignature({
      requestBody: body,
      signatureHeader: headers['x-square-hmacsha256-signature'],
      signatureKey: secret,
      notificationUrl: url,
    }),
  'standard-webhooks': standard,
  stripe: ({ body, headers, secret }) =>
    Stripe.webhooks.constructEvent(body, headers['stripe-signature'], secret),
  twilio: ({ body, headers, secret, url }) =>
    url.includes('bodySHA256')
      ? twilio.validateRequestWithBody(secret, headers['x-twilio-signature'], url, body)
      : twilio.validateRequest(secret, headers['x-twilio-signature'], url, formFields(body)),
};
