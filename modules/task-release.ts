import { defineModule } from 'strut/module';

export default defineModule({
  id: 'task-release',
  description: "A session's tasks are freed when it ends.",
  on: ['SessionEnd'],
  async after({ event, claims }) {
    if (!event.goesOn) await claims.end();
  },
});
