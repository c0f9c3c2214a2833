import { runShare } from '../share';

runShare(5, 6);
