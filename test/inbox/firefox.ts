import { existsSync } from 'node:fs';
import { delimiter, join } from 'node:path';
// From 1.65, playwright-core sends a command for each new context that Firefox ESR 153 does not have.
import { firefox } from 'playwright-for-firefox';

export const FIREFOX =
  process.env.FIREFOX_PATH ??
  (process.env.PATH ?? '')
    .split(delimiter)
    .map((folder) => join(folder, 'firefox-esr'))
    .find(existsSync);

export const NEEDS_FIREFOX = '(needs firefox-esr on PATH, or FIREFOX_PATH)';

/** The tests give it only numeric addresses on loopback. With no names and no proxy, it can reach nothing else. */
const LOOPBACK_ONLY = {
  'network.dns.disabled': true,
  'network.trr.mode': 5,
  'network.proxy.type': 0,
  'network.captive-portal-service.enabled': false,
  'network.connectivity-service.enabled': false,
  'network.dns.disablePrefetch': true,
  'network.prefetch-next': false,
  'app.normandy.enabled': false,
  'browser.region.update.enabled': false,
  'browser.region.network.url': '',
  'dom.push.connection.enabled': false,
  'extensions.blocklist.enabled': false,
  'extensions.systemAddon.update.enabled': false,
  'media.gmp-manager.updateEnabled': false,
  'toolkit.telemetry.enabled': false,
};

/** Each process takes a second to start, and the tests visit only one site. */
const FEW_PROCESSES = {
  'fission.autostart': false,
  'dom.ipc.processCount': 1,
  'dom.ipc.processPrelaunch.enabled': false,
  'browser.tabs.remote.separatePrivilegedContentProcess': false,
  'browser.newtab.preload': false,
  'extensions.webextensions.remote': false,
  'network.process.enabled': false,
};

/** Without a graphics card, every frame of the window is drawn by the processor. */
const FEW_FRAMES = { 'layout.frame_rate': 10, 'ui.prefersReducedMotion': 1 };

/** The channel `moz-firefox` drives a stock Firefox over WebDriver BiDi, where the default needs Playwright's own build. */
export const launchFirefox = () =>
  firefox.launch({
    channel: 'moz-firefox',
    executablePath: FIREFOX,
    firefoxUserPrefs: { ...LOOPBACK_ONLY, ...FEW_PROCESSES, ...FEW_FRAMES },
  });
