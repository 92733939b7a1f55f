import { engine } from "../../api/generated";
import { CheckField, FormDialog, TextField } from "../../components/FormDialog";
import { startRun } from "../activity/repairs";

/** A repair or a verification, with what `darner fix` and `darner verify` take as options. */
export function RunDialog({ path, onClose }: { path: string; onClose: () => void }) {
  return (
    <FormDialog
      title="Repair or verify"
      submit="Start"
      onClose={onClose}
      onSubmit={(entered) => {
        const patch = entered("patch");
        const signal = {
          from: entered("from"),
          repro: entered("repro"),
          test: entered("test"),
          green: entered("green"),
          alerts: entered("alerts") !== null,
          replay: entered("replay") !== null,
        };
        onClose();
        startRun(path, () =>
          patch === null && entered("uncommitted") === null
            ? engine.fix(path, signal)
            : engine.verify(path, patch, signal),
        );
      }}
    >
      <p className="soft">Each is optional. A relative path starts at the repository.</p>
      <TextField name="patch" label="A patch of your own to verify" example="fix.diff" autoFocus />
      <CheckField
        name="uncommitted"
        label="Or verify the uncommitted work against the last commit"
      />
      <TextField name="from" label="JUnit report, SARIF log or stack trace" example="junit.xml" />
      <TextField name="repro" label="A command that fails while the defect is there" />
      <TextField name="test" label="Test command, instead of the detected one" />
      <TextField name="green" label="A commit without the failure, to bisect from" example="v1.2" />
      <CheckField name="alerts" label="Take the analysers' alerts as the failures" />
      <CheckField name="replay" label="Replay the model's last replies, and ask no model" />
    </FormDialog>
  );
}
