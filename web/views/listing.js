// The frame of the views that list what one route of the API returns.
import { get } from '../lib/api.js';
import { h, render } from '../lib/dom.js';
import { heading } from '../parts/widgets.js';

/** @import { Params } from '../lib/api.js' */
/** @import { Content } from '../lib/dom.js' */
/** @import { View } from '../lib/types.js' */

/**
 * @template Reply
 * @param {{title: string, lead: string, path: string, params?: Params}} about
 * @param {(reply: Reply) => Content} draw
 * @returns {View}
 */
export function listing({ title, lead, path, params }, draw) {
  const cards = h('div', 'cards');
  return {
    element: h('div', 'page', heading(title, lead), cards),
    show: async (_route, signal) => render(cards, draw(await get(path, params, signal))),
  };
}
