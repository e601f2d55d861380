/** All that a sample may keep of the original. A value stays because it is listed here, never for how it looks. */
import { FIELD_NAMES } from './field-names.ts';

const words = (list: string) => list.trim().split(/\s+/);

/** Those that the parser reads, then the others that Perplexity's web app names. */
const STEP_TYPES = `
  INITIAL_QUERY FINAL TERMINATE SEARCH_WEB SEARCH_RESULTS WEB_RESULTS THOUGHT URL_NAVIGATE GET_URL_CONTENT
  ATTACHMENT LOAD_SKILL LOAD_SKILL_RESPONSE CODE CREATE_CHART GENERATE_IMAGE_RESULTS RESEARCH_ANSWER
  RESEARCH_CLARIFYING_QUESTIONS COUNCIL_RESEARCH ASI_TOOL_INPUT ASI_TOOL_OUTPUT MCP_TOOL_INPUT MCP_TOOL_OUTPUT

  BROWSER_CLOSE_TABS BROWSER_CLOSE_TABS_RESULTS BROWSER_GET_HISTORY_SUMMARY BROWSER_GET_OPEN_TAB_CONTENT
  BROWSER_GET_SITE_CONTENT BROWSER_GROUP_TABS BROWSER_GROUP_TABS_RESULTS BROWSER_OPEN_TAB
  BROWSER_OPEN_TAB_RESULTS BROWSER_SEARCH BROWSER_SEARCH_TAB_GROUPS BROWSER_SEARCH_TAB_GROUPS_RESULT
  BROWSER_UNGROUP CANVAS_AGENT CLARIFYING_QUESTIONS CLARIFYING_QUESTIONS_OUTPUT COMET_AGENT_TOOL_INPUT
  COMET_AGENT_TOOL_OUTPUT CONNECTOR_DIRECT_SEARCH CONNECTOR_DIRECT_SEARCH_OUTPUT CREATE_APP CREATE_APP_RESULTS
  CREATE_CLIENT_APP CREATE_TASKS CREATE_TASKS_RESPONSE DOCX EMAIL_CALENDAR_AGENT EMAIL_CALENDAR_AGENT_RESPONSE
  ENTROPY_REQUEST FLIGHTS_AGENT FLIGHTS_BOOKING FLIGHTS_BOOKING_RESPONSE FLIGHTS_SEARCH FLIGHTS_SEARCH_RESPONSE
  GENERATE_IMAGE GENERATE_VIDEO GENERATE_VIDEO_RESULTS GET_FREE_BUSY GET_FREE_BUSY_RESPONSE GET_USER_INFO
  GET_USER_INFO_RESPONSE READ READ_CALENDAR READ_CALENDAR_RESPONSE READ_EMAIL READ_EMAIL_RESPONSE READ_TOOL
  SCOPED_SEARCH SEARCH_BROWSER SEARCH_BROWSER_RESULTS SEARCH_TABS SEARCH_TABS_RESULTS SEND_EMAIL
  SEND_EMAIL_RESPONSE TABLE_STATUS UPDATE_CALENDAR UPDATE_CALENDAR_RESPONSE USER_CLARIFICATION`;
const MODELS = `
  pplx_pro pplx_alpha pplx_study pplx_agentic_research pplx_asi pplx_asi_opus turbo experimental claude2
  gpt56_sol_thinking claude50opusthinking gemini31pro_high`;
const STATES = `
  COMPLETED PENDING IN_PROGRESS RUNNING AWAITING_NEXT_STEPS AWAITING_USER CANCELED CANCELLED BLOCKED FAILED`;
const STATUSES = `${STATES} ${STATES.replace(/\w+/g, 'WORKFLOW_$&')} SUCCESS UNSORTED REVIEWING REVIEWED SELECTED`;
const ITEM_TYPES = 'TEXT QUERIES SOURCES TODO_LIST TABLE CONTENT USER_QUESTIONS USER_RESPONSE WORKFLOW';
const BLOCK_USAGES = `
  ask_text web_results plan pro_search_steps workflow_root unified_assets answer_tabs pending_followups
  sources_answer_mode media_items answer_generated_video`;
const SEGMENT_USAGE = /^ask_text_\d{1,2}_(?:markdown|images)$/;

/** By the key that holds them. Their case differs between the two replies, so it is not compared. */
const CONSTANTS = new Map(
  Object.entries({
    access_level: 'PRIVATE_READ',
    answer_mode_type: 'ANSWER SOURCES IMAGE',
    asset_type: `PDF_FILE DOCX_FILE XLSX_FILE SLIDES DOC_FILE CODE_FILE AUDIO_FILE RESEARCH_REPORT CHART CODE_ASSET
      ASSET_DIFF GENERATED_IMAGE QUIZ APP MODEL_3D UNKNOWN`,
    display_mode: 'WORKFLOW_ITEM_ALWAYS_EXPAND',
    display_model: MODELS,
    engine: 'web news memory',
    header: 'Output',
    intended_usage: BLOCK_USAGES,
    kind: 'ADD REMOVE CONTEXT',
    locked_reason: 'spending_limit_exceeded',
    media_type:
      'text/markdown text/plain text/csv text/html application/json application/pdf image/png image/jpeg image/svg+xml',
    medium: 'image video',
    message_mode: 'STREAMING FULL',
    mode: 'COPILOT CONCISE ASI ARTICLE LLM_COUNCIL DEEP_RESEARCH 1 2 4',
    model: MODELS,
    model_id: MODELS,
    progress: 'DONE IN_PROGRESS',
    query_source: 'default home followup scheduled perplexity_tasks',
    search_mode: 'SEARCH STUDIO RESEARCH STUDY AGENTIC_RESEARCH ASI',
    selection_status: 'SELECTED SELECTION_STATUS_UNSPECIFIED',
    source: 'web default code_interpreter youtube sapi_images',
    step_type: STEP_TYPES,
    status: STATUSES,
    structured_answer_block_usages: BLOCK_USAGES,
    thread_status: STATUSES,
    thread_status_summary_enum: 'add_credits',
    tool_name: `run_subagent update_todo_list ask_user_question read write edit bash share_file search_web
      council_research`,
    trigger: 'subagent_result',
    type: `${ITEM_TYPES.replace(/\w+/g, 'WORKFLOW_ITEM_$&')} USAGE_TOTAL SHARED_FILES
      DEFAULT UPSELL markdown text image thumbnail`,
    user_selected_model: MODELS,
    variant: 'answer thought thinking',
  }).map(([key, list]) => [key, new Set(words(list.toLowerCase()))]),
);

const FIELDS = new Set([
  ...words(FIELD_NAMES),
  ...words(STEP_TYPES.toLowerCase()).map((type) => `${type}_content`),
]);

export function isKnownField(key: string): boolean {
  return FIELDS.has(key);
}

/** Whether the values under this key are names that the service chooses, such as a step's type. */
export function holdsConstants(key: string): boolean {
  return CONSTANTS.has(key);
}

export function isKnownConstant(key: string, value: string): boolean {
  const isSegment = key.includes('_usage') && SEGMENT_USAGE.test(value);
  return isSegment || (CONSTANTS.get(key)?.has(value.toLowerCase()) ?? false);
}

/** The starts and ends of names and ids that the parser goes by. They stay around a placeholder. */
export const KNOWN_PREFIX =
  /^(?:WORKFLOW_ITEM_|WORKFLOW_|pplx_(?:asi|agentic_research|study)|toolu_|\[control\])/;
export const KNOWN_SUFFIX = /(?:_content|_block|_payload|_answer_mode|:answer|:workflow)$/;
/** A file's handle, or the id of something cited from the user's account. */
export const KNOWN_SCHEME = /^(?:file|memory|knowledge|past_session):(?=\S)/;
export const KNOWN_EXTENSION =
  /\.(?:md|txt|csv|json|pdf|docx|xlsx|pptx|png|jpe?g|gif|webp|svg|mp3|mp4|zip|py|html?|php|aspx?)$/i;
/** The path by which a picture on a Page is known to be the author's upload. */
export const KNOWN_FOLDERS = new Set(['image', 'upload', 'user_uploads']);
