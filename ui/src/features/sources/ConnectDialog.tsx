import { useMutation } from "@tanstack/react-query";
import { useState } from "react";

import { engine, type Connection, type Service } from "../../api/generated";
import { refresh } from "../../api/live";
import {
  CheckField,
  FormDialog,
  SelectField,
  TextField,
  type Entered,
} from "../../components/FormDialog";
import { PathField } from "../../components/PathField";
import { showToast } from "../../components/toasts";
import { select } from "../../shell/route";
import { RepositoryField } from "../repositories/RepositoryField";

type Kind = "commits" | "logs" | Service;

const KINDS: Record<Kind, { label: string; brings: string }> = {
  commits: {
    label: "New commits",
    brings: "The tests and analysers run after each commit or change of branch.",
  },
  logs: { label: "A log file or folder", brings: "Logs and reports are read as they are written." },
  github: { label: "GitHub", brings: "Failed Actions jobs and code-scanning alerts." },
  gitlab: { label: "GitLab", brings: "Failed pipeline jobs." },
  sentry: { label: "Sentry", brings: "Unresolved issues, with their stack traces." },
};

const EXAMPLES: Record<Service, { project: string; url: string; variable: string }> = {
  github: {
    project: "owner/name, or empty for the git remote's",
    url: "https://github.example.com",
    variable: "GITHUB_TOKEN, or GH_ENTERPRISE_TOKEN on your server",
  },
  gitlab: {
    project: "group/name, or empty for the git remote's",
    url: "https://gitlab.example.com",
    variable: "GITLAB_TOKEN",
  },
  sentry: {
    project: "organisation/project",
    url: "https://sentry.example.com",
    variable: "SENTRY_AUTH_TOKEN",
  },
};

function connectionOf(kind: Kind, entered: Entered): Connection {
  if (kind === "commits") return { kind, on_save: entered("onSave") !== null };
  if (kind === "logs") return { kind, path: entered("logs") ?? "" };
  const address = {
    service: kind,
    project: entered("project"),
    url: entered("url"),
    token_variable: entered("variable"),
  };
  return { kind: "hosted", address, token: entered("token") };
}

export function ConnectDialog({ onClose }: { onClose: () => void }) {
  const [kind, setKind] = useState<Kind>("commits");
  const [logs, setLogs] = useState("");
  const connect = useMutation({
    mutationFn: (entered: Entered) =>
      engine.connectSource(entered("repository") ?? "", connectionOf(kind, entered)),
    // A token is not kept once the dialog has closed.
    gcTime: 0,
    onSuccess: ({ name }) => {
      showToast({ tone: "good", title: `Connected: ${name}` });
      return refresh();
    },
  });

  return (
    <FormDialog
      title="Connect a source"
      submit="Connect"
      busy={connect.isPending}
      incomplete={kind === "logs" && !logs.trim()}
      error={connect.error}
      onClose={onClose}
      onSubmit={(entered) =>
        connect.mutate(entered, {
          onSuccess: ({ id }) => {
            select("sources", id);
            onClose();
          },
        })
      }
    >
      <RepositoryField />
      <SelectField
        name="kind"
        label="Source"
        autoFocus
        disabled={connect.isPending}
        value={kind}
        onChange={(event) => {
          setKind(event.target.value as Kind);
          connect.reset();
        }}
      >
        {Object.entries(KINDS).map(([value, { label }]) => (
          <option key={value} value={value}>
            {label}
          </option>
        ))}
      </SelectField>
      <p className="soft">{KINDS[kind].brings}</p>
      {kind === "commits" && <CheckField name="onSave" label="Also when a file is saved" />}
      {kind === "logs" && (
        <PathField
          name="logs"
          label="File or folder; a relative path starts at the repository"
          example="build/logs"
          value={logs}
          onChange={setLogs}
          pick={() => engine.pickFolder("Watch a folder of logs")}
        />
      )}
      {/* The key empties the fields, so that one service's token never goes to another. */}
      {kind !== "commits" && kind !== "logs" && <HostedFields key={kind} service={kind} />}
    </FormDialog>
  );
}

function HostedFields({ service }: { service: Service }) {
  const { project, url, variable } = EXAMPLES[service];
  return (
    <>
      <TextField name="project" label="Project" example={project} />
      <TextField name="url" label="Server, if it is your own" example={url} />
      <TextField name="token" label="Token, to keep in the system keychain" secret />
      <TextField
        name="variable"
        label="Or the environment variable that holds it"
        example={variable}
      />
    </>
  );
}
