// A project is what one server sees: a workspace folder, or a file that was opened outside any.
import * as path from "node:path";
import * as vscode from "vscode";
import { type Launch, planLaunch } from "../tool/launch";
import { type Settings, readSettings } from "../tool/settings";

export interface Project {
  key: string;
  name: string;
  folder: string;
  /** Set for a lone file. */
  file: string | undefined;
}

export function projectOfFolder({ uri, name }: vscode.WorkspaceFolder): Project {
  return { key: uri.fsPath, name, folder: uri.fsPath, file: undefined };
}

export function projectOf(uri: vscode.Uri): Project {
  const folder = vscode.workspace.getWorkspaceFolder(uri);
  const file = uri.fsPath;
  return folder
    ? projectOfFolder(folder)
    : { key: file, name: path.basename(file), folder: path.dirname(file), file };
}

export function folderProjects(): Project[] {
  const folders = vscode.workspace.workspaceFolders ?? [];
  return folders.filter(({ uri }) => uri.scheme === "file").map(projectOfFolder);
}

/** The editor of a file that has the focus or, while a panel has it, one that shows. */
export function currentEditor(): vscode.TextEditor | undefined {
  const editors = [vscode.window.activeTextEditor, ...vscode.window.visibleTextEditors];
  return editors.find((editor) => editor?.document.uri.scheme === "file");
}

export function currentFile(): vscode.Uri | undefined {
  return currentEditor()?.document.uri;
}

/** The project of `uri` or of the current file; if that does not settle it, the user is asked. */
export async function chooseProject(uri = currentFile()): Promise<Project | undefined> {
  const projects = folderProjects();
  if (uri && (vscode.workspace.getWorkspaceFolder(uri) ?? projects.length === 0)) {
    return projectOf(uri);
  }
  if (projects.length === 0) {
    void vscode.window.showInformationMessage("Open a folder or a C file for heddle to work on.");
  }
  if (projects.length <= 1) {
    return projects[0];
  }
  const picked = await vscode.window.showWorkspaceFolderPick();
  return picked && projectOfFolder(picked);
}

/** In an untrusted workspace, VS Code leaves out its values of the restricted settings. */
export function settingsOf(project: Project): Settings {
  const section = vscode.workspace.getConfiguration("heddle", vscode.Uri.file(project.folder));
  return readSettings(project.folder, (key) => section.get(key));
}

export function launchOf(settings: Settings): Launch {
  const folders = [settings.folder, ...folderProjects().map((project) => project.folder)];
  return planLaunch(settings, vscode.workspace.isTrusted ? [] : folders, process.env);
}
