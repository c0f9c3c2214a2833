// These declare hooks as they load. In a share, those would otherwise serve only the first file that imports them.
import '../../engine/connectors/testing/receiver';
import '../../engine/testing/test-engine';
import '../processes/testing/command';
