/** Stands in for the types of highlight.js, which would declare the browser's globals in all of our Node code. */
declare const highlighter: {
  getLanguage(name: string): object | undefined;
  highlight(code: string, options: { language: string }): { value: string };
};

export default highlighter;
