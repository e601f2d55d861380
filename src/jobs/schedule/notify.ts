/** A desktop notification. Its text is always passed as data, never as part of a script. */
import { escapeXml } from './syntax.ts';
import { succeeds } from './system-program.ts';

const TITLE = 'pplx-export needs you';
const APPLE_SCRIPT = [
  'on run argv',
  'display notification (item 2 of argv) with title (item 1 of argv)',
  'end run',
];
/** The balloon goes when its program ends. */
const POWERSHELL = [
  'Add-Type -AssemblyName System.Windows.Forms, System.Drawing',
  '$icon = New-Object System.Windows.Forms.NotifyIcon',
  '$icon.Icon = [System.Drawing.SystemIcons]::Warning',
  '$icon.Visible = $true',
  "$icon.ShowBalloonTip(10000, $env:PPLX_TITLE, $env:PPLX_TEXT, 'Warning')",
  'Start-Sleep -Seconds 10',
].join('; ');

/** Says whether the system took it. */
export function notify(text: string): Promise<boolean> {
  if (process.platform === 'darwin')
    return succeeds('osascript', [...APPLE_SCRIPT.flatMap((line) => ['-e', line]), TITLE, text]);
  if (process.platform === 'win32') {
    const variables = { PPLX_TITLE: TITLE, PPLX_TEXT: text };
    return succeeds('powershell', ['-NoProfile', '-NonInteractive', '-Command', POWERSHELL], { variables });
  }
  // Cron does not say where the desktop's message bus is.
  const variables = { XDG_RUNTIME_DIR: process.env.XDG_RUNTIME_DIR || `/run/user/${process.getuid?.()}` };
  const body = escapeXml(text).replaceAll('\\', '\\\\');
  // A critical one stays until it is seen, and it is sent only once.
  const args = ['--app-name=pplx-export', '--urgency=critical', '--', TITLE, body];
  return succeeds('notify-send', args, { variables });
}
