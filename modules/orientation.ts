import { defineModule } from 'strut/module';

export default defineModule({
  id: 'orientation',
  description: 'A session starts knowing the branch, the step, what would be refused and what comes next.',
  on: ['SessionStart'],
  async after({ memory, trials, verdict, tell }) {
    tell(await memory.orientation(trials, [...verdict.notes, memory.snapshot()]));
  },
});
