// The results view: each run with its verdict, its findings, its graphs and what it left out.
import * as vscode from "vscode";
import { type Finding, type Notice, brief, isConfirmed } from "../results/model";
import type { Picture, Run } from "../results/run";
import { inert, sentence } from "../results/text";
import type { Entry, Runs } from "./runs";

export interface Drawing {
  run: Run;
  picture: Picture;
}

type Row = { run: Run } | Entry | Drawing | { run: Run; notice: Notice };

function icon(name: string, colour?: string): vscode.ThemeIcon {
  return new vscode.ThemeIcon(name, colour ? new vscode.ThemeColor(colour) : undefined);
}

const ERROR = icon("error", "problemsErrorIcon.foreground");
const WARNING = icon("warning", "problemsWarningIcon.foreground");

function runItem(run: Run): vscode.TreeItem {
  const { title, outcome } = run.facts;
  const item = new vscode.TreeItem(title, vscode.TreeItemCollapsibleState.Expanded);
  item.description = (run.isOutdated ? "edited since · " : "") + outcome.headline;
  item.tooltip = `${title}: ${item.description}. ${outcome.detail}`;
  const icons = {
    clean: icon("pass", "testing.iconPassed"),
    findings: run.findings.some(isConfirmed) ? ERROR : WARNING,
    incomplete: icon("question", "problemsWarningIcon.foreground"),
  };
  item.iconPath = run.isOutdated ? icon("history") : icons[outcome.tone];
  item.contextValue = "run";
  return item;
}

function repairOf({ fix, noFix }: Finding): string | undefined {
  const checks = fix?.checks ? `\nChecked: ${fix.checks}.` : "";
  return fix ? `Repair: ${fix.title}.${checks}` : noFix && `No safe repair: ${noFix}.`;
}

function findingItem(entry: Entry): vscode.TreeItem {
  const { run, finding } = entry;
  const place = finding.sides[0]?.place;
  const staleness = run.staleness(finding);
  const item = new vscode.TreeItem(place ? brief(run.follow(place)) : finding.rule);
  const absence = place && !place.file ? "not in this workspace · " : "";
  item.description = `${absence}${finding.title.replaceAll("`", "")}`;
  item.tooltip = [finding.rule, finding.title, finding.standing, repairOf(finding), staleness]
    .filter(Boolean)
    .join("\n");
  item.iconPath = staleness ? icon("history") : isConfirmed(finding) ? ERROR : WARNING;
  item.contextValue = finding.schedule ? "replayable" : "finding";
  item.command = { title: "Show", command: "heddle.showWitness", arguments: [entry] };
  return item;
}

function graphItem(drawing: Drawing): vscode.TreeItem {
  const item = new vscode.TreeItem(drawing.picture.title);
  item.iconPath = icon("type-hierarchy");
  item.command = { title: "Show", command: "heddle.showGraph", arguments: [drawing] };
  return item;
}

function noticeItem(run: Run, { level, text, place }: Notice): vscode.TreeItem {
  const words = level === "skipped" ? `Skipped: ${text}` : sentence(text);
  const item = new vscode.TreeItem(inert(words));
  item.tooltip = place ? `${brief(place)}: ${words}` : words;
  item.iconPath = level === "note" ? icon("info") : WARNING;
  if (place?.file) {
    item.command = { title: "Go There", command: "heddle.reveal", arguments: [run.follow(place)] };
  }
  return item;
}

function rowsOf(run: Run): Row[] {
  return [
    ...run.findings.map((finding) => ({ run, finding })),
    ...run.graphs.map((picture) => ({ run, picture })),
    ...run.facts.results.notices.map((notice) => ({ run, notice })),
  ];
}

function itemOf(row: Row): vscode.TreeItem {
  if ("finding" in row) {
    return findingItem(row);
  }
  if ("picture" in row) {
    return graphItem(row);
  }
  return "notice" in row ? noticeItem(row.run, row.notice) : runItem(row.run);
}

export function registerTree(runs: Runs): vscode.Disposable {
  return vscode.window.registerTreeDataProvider<Row>("heddle.results", {
    onDidChangeTreeData: runs.onChange,
    getChildren: (row) => (row ? rowsOf(row.run) : runs.all.map((run) => ({ run }))),
    getTreeItem: itemOf,
  });
}
