// tap's loader would otherwise start again in every worker, and slow each episode. It has loaded by now.
delete process.env.NODE_OPTIONS;
