import { useQuery } from "@tanstack/react-query";

/** The editor has the same parsers and colours. They are large, so each loads when it is needed. */
const PARSERS = [
  [/\.pyi?$/, async () => (await import("@lezer/python")).parser],
  [/\.rs$/, async () => (await import("@lezer/rust")).parser],
  [/\.go$/, async () => (await import("@lezer/go")).parser],
  [/\.java$/, async () => (await import("@lezer/java")).parser],
  [/\.([ch](pp|xx)?|cc|hh)$/, async () => (await import("@lezer/cpp")).parser],
  [
    /\.[cm]?[jt]sx?$/,
    async () => (await import("@lezer/javascript")).parser.configure({ dialect: "ts" }),
  ],
] as const;

const languageOf = (path: string) => PARSERS.findIndex(([names]) => names.test(path));

export const loadParser = async (path: string) => (await PARSERS[languageOf(path)]?.[1]()) ?? null;

/** With null, the code has no colours. */
export type Parser = Awaited<ReturnType<typeof loadParser>>;

/** Null until it has loaded. */
export function useParser(path: string): Parser {
  const { data } = useQuery({
    queryKey: ["parser", languageOf(path)],
    queryFn: () => loadParser(path),
    staleTime: Infinity,
    gcTime: Infinity,
  });
  return data ?? null;
}
