import { execaSync } from 'execa';
import { chromium } from 'playwright-core';

/** The Chromium named by $CHROMIUM, else the one on the PATH. */
export const launchChromium = () =>
  chromium.launch({ executablePath: process.env.CHROMIUM ?? execaSync('which', ['chromium']).stdout });
