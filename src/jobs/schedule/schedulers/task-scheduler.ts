import { removeFile, writeAtomically } from '../../../base/files.ts';
import { formatLocal } from '../../../base/time.ts';
import { clockTime, escapeXml } from '../syntax.ts';
import { runProgram, succeeds } from '../system-program.ts';
import type { DailyJob, Scheduler } from './scheduler.ts';

export const taskScheduler: Scheduler = {
  label: 'a task of the Task Scheduler',
  caveat: 'It runs while you are logged in, also on battery, and makes up for a run that was missed.',
  async install(job) {
    const path = `${job.script}.xml`;
    // schtasks reads letters beyond ASCII only from UTF-16 with a byte order mark.
    writeAtomically(path, Buffer.from(`\ufeff${task(job)}`, 'utf16le'));
    await runProgram('schtasks', ['/Create', '/F', '/TN', job.name, '/XML', path]).finally(() =>
      removeFile(path),
    );
  },
  async remove(name) {
    if (await this.has(name)) await runProgram('schtasks', ['/Delete', '/F', '/TN', name]);
  },
  has: (name) => succeeds('schtasks', ['/Query', '/TN', name]),
};

/** A time limit of PT0S is none: a first sync can take longer than the default of three days. */
function task({ script, time }: DailyJob): string {
  return `<?xml version="1.0" encoding="UTF-16"?>
<Task version="1.2" xmlns="http://schemas.microsoft.com/windows/2004/02/mit/task">
  <RegistrationInfo><Description>Sync the Perplexity archive every day</Description></RegistrationInfo>
  <Triggers>
    <CalendarTrigger>
      <StartBoundary>${formatLocal(Date.now()).slice(0, 10)}T${clockTime(time)}:00</StartBoundary>
      <ScheduleByDay><DaysInterval>1</DaysInterval></ScheduleByDay>
    </CalendarTrigger>
  </Triggers>
  <Principals><Principal id="Author"><LogonType>InteractiveToken</LogonType></Principal></Principals>
  <Settings>
    <MultipleInstancesPolicy>IgnoreNew</MultipleInstancesPolicy>
    <DisallowStartIfOnBatteries>false</DisallowStartIfOnBatteries>
    <StopIfGoingOnBatteries>false</StopIfGoingOnBatteries>
    <StartWhenAvailable>true</StartWhenAvailable>
    <ExecutionTimeLimit>PT0S</ExecutionTimeLimit>
  </Settings>
  <Actions Context="Author"><Exec><Command>"${escapeXml(script)}"</Command></Exec></Actions>
</Task>
`;
}
