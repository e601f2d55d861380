#!/usr/bin/env node
import { defineAccounts } from './definitions/accounts.ts';
import { defineArchiving } from './definitions/archiving.ts';
import { defineReading } from './definitions/reading.ts';
import { defineUpkeep } from './definitions/upkeep.ts';
import { createProgram, runProgram } from './program.ts';

const program = createProgram('pplx-export', 'Archive your own Perplexity account as raw JSON and Markdown.');
defineAccounts(program);
defineArchiving(program);
defineReading(program);
defineUpkeep(program);
void runProgram(program);
