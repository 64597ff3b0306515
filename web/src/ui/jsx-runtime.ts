// The build compiles JSX to these functions, so that no page can forget to escape what it shows. A field's value and
// the data behind the page stay as they are, since they go back to the daemon.

import type { ElementType, Key, ReactElement } from "react";
import * as react from "react/jsx-runtime";
import { visible } from "./visible";

type Props = { children?: unknown };

function escaped(child: unknown): unknown {
  if (typeof child === "string") return visible(child);
  return Array.isArray(child) ? child.map(escaped) : child;
}

const escaping =
  (create: typeof react.jsx) =>
  (type: ElementType, props: Props, key?: Key): ReactElement =>
    create(type, "children" in props ? { ...props, children: escaped(props.children) } : props, key);

export const Fragment = react.Fragment;
export const jsx = escaping(react.jsx);
export const jsxs = escaping(react.jsxs);
export const jsxDEV = jsx;
