// What the reader lends to the layout script, which is loaded later and has a scope of its own.

import { portsAround } from "./clipping.js";
import { inFrame } from "./crossing.js";
import {
  attr,
  boxOf,
  childrenOf,
  contains,
  documentOf,
  focused,
  is,
  isElement,
  isFrame,
  isText,
  matches,
  parentOf,
  rectOf,
  rootOf,
  shadowOf,
  squeeze,
  tagOf,
  words,
} from "./dom.js";
import { meantText, unchanged } from "./handles.js";
import { idOf } from "./records.js";

export const lent = {
  ...{ attr, boxOf, childrenOf, contains, documentOf, focused, is, isElement, isFrame, isText, matches },
  ...{ parentOf, rectOf, rootOf, shadowOf, squeeze, tagOf, words },
  ...{ idOf, inFrame, meantText, portsAround, unchanged },
};
