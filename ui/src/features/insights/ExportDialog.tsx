import { useMutation } from "@tanstack/react-query";
import { useState, type RefObject } from "react";

import { engine } from "../../api/generated";
import { FormDialog, SelectField } from "../../components/FormDialog";
import { PathField } from "../../components/PathField";
import { showToast } from "../../components/toasts";

interface Props {
  path: string | null;
  weeks: number;
  report: RefObject<HTMLElement | null>;
  onClose: () => void;
}

export function ExportDialog({ path, weeks, report, onClose }: Props) {
  const [format, setFormat] = useState("html");
  const [file, setFile] = useState("");
  const write = useMutation({
    mutationFn: (to: string) =>
      engine.exportInsights(
        path,
        weeks,
        format === "html" && report.current ? pageOf(report.current) : null,
        to,
      ),
    onSuccess: (_, to) => {
      showToast({ tone: "good", title: "Exported", body: to });
      onClose();
    },
  });
  return (
    <FormDialog
      title="Export the insights"
      submit="Export"
      busy={write.isPending}
      incomplete={file.trim() === ""}
      error={write.error}
      onSubmit={() => write.mutate(file.trim())}
      onClose={onClose}
    >
      <SelectField
        name="format"
        label="Format"
        autoFocus
        value={format}
        onChange={({ target }) => setFormat(target.value)}
      >
        <option value="html">A page with the charts, to send or to print</option>
        <option value="csv">CSV, with a row for each week</option>
      </SelectField>
      <PathField
        name="file"
        label="File to write or replace"
        example={`~/insights.${format}`}
        value={file}
        onChange={setFile}
        pick={() => engine.pickNewFile("Export the insights")}
      />
    </FormDialog>
  );
}

/** One file that runs no script and loads nothing. The serializer escapes all users' text. */
function pageOf(report: HTMLElement) {
  const rules = [...document.styleSheets]
    .flatMap(({ cssRules }) => [...cssRules])
    .filter((rule) => !(rule instanceof CSSFontFaceRule));
  return `<!doctype html>
<html lang="en" class="exported">
<meta charset="utf-8">
<meta http-equiv="Content-Security-Policy" content="default-src 'none'; style-src 'unsafe-inline'">
<title>Darner insights</title>
<style>${rules.map(({ cssText }) => cssText).join("\n")}</style>
<body class="insights" style="width: ${report.clientWidth}px">
${new XMLSerializer().serializeToString(report)}
`;
}
