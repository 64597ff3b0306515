import { useQuery } from "@tanstack/react-query";
import type { ReactNode } from "react";
import { queries } from "../api/queries";
import { t } from "../strings";
import { Fact } from "../ui/Facts";
import { Loaded } from "../ui/Loaded";

/** A model wrote this page, so its frame is granted nothing. */
export function Sketch({ card }: { card: string }): ReactNode {
  return (
    <Fact label={t.pack.sketch}>
      <Loaded query={useQuery(queries.packPreview(card))}>
        {({ url }) => <iframe className="sketch" sandbox="" title={t.pack.sketch} src={url} />}
      </Loaded>
      <p className="muted small">{t.pack.sketchMeaning}</p>
    </Fact>
  );
}
