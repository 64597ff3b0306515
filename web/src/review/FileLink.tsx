import type { ReactNode } from "react";
import { showFile } from "../diff/view";
import { useRoute } from "../route";
import type { FileDiff } from "../wire";

/** Leads into the diff. A path that is not in it, such as one the agent made up, stays plain. */
export function FileLink({ path, files }: { path: string; files: FileDiff[] }): ReactNode {
  const { id = "" } = useRoute();
  const file = files.find((file) => file.path === path) ?? files.find((file) => file.old_path === path);
  if (!file) return <span className="path">{path}</span>;
  return (
    <button className="link path" onClick={() => showFile(id, file.path)}>
      {path}
    </button>
  );
}
