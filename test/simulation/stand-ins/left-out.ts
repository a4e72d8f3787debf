// Takes the place of the parts of services that are not simulated.
const startNothing = async () => ({ stop: async () => undefined });

export {
  startNothing as startGateway,
  startNothing as startInbox,
  startNothing as startIntake,
  startNothing as startNotifications,
};
