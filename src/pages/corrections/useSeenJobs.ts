import { useRemembered } from '../../data/remembered';

/** The ids of the jobs whose outcome the user has put away. */
export function useSeenJobs(solution: string): [readonly number[], (id: number) => void] {
  const [seen = [], setSeen] = useRemembered<number[]>(solution, 'seen jobs');
  return [seen, (id) => setSeen([...seen, id])];
}
